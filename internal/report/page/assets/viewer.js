// The source viewer: its state, and the controls that change it.

const source = readSource();
const view = { file: source.first, page: 0, line: null, branch: null, survivor: null, trace: null, throws: false };
const isReached = (survivor) => survivor.status !== "unreached";
let drawnLayout;

function show(changes) {
  Object.assign(view, changes);
  const { file } = view;
  const rows = pageOf(view);
  const hadFocus = byId("listing").contains(document.activeElement);
  byId("file").value = file.index;
  byId("test").value = view.trace ? source.traces.indexOf(view.trace) : "";
  for (const outcome of OUTCOMES) byId(`count-${outcome}`).textContent = comma(file.counts[outcome]);
  byId("throws-switch").hidden = file.counts.throws === 0;
  for (const outcome of ["lost", "never"]) byId(`next-${outcome}`).disabled = !source.files.some((f) => hasMarks(f, outcome));
  byId("next-sole").hidden = byId("sole-legend").hidden = !view.trace;
  byId("next-sole").disabled = !view.trace || !source.files.some((f) => f.branches.some((branch) => takesAlone(view.trace, branch)));
  byId("next-survivor").hidden = !source.files.some((f) => f.survivors.some(isReached));
  byId("source-note").textContent = notes(file).join(" ");
  byId("source-note").hidden = !byId("source-note").textContent;
  byId("pager").hidden = file.rows.length <= PAGE_ROWS;
  byId("page-range").textContent = rows.length ? `Lines ${comma(rows[0].number)} to ${comma(rows.at(-1).number)} of ${comma(file.rows.at(-1).number)}` : "";
  byId("page-before").disabled = view.page === 0;
  byId("page-after").disabled = rows.at(-1) === file.rows.at(-1);
  const layout = layoutOf(view);
  if (layout !== drawnLayout) byId("listing").replaceChildren(drawListing(view));
  drawnLayout = layout;
  paintListing(view, byId("listing").firstChild);
  byId("detail").replaceChildren(...drawDetail(source, view));
  if (hadFocus) focusListing();
}

// focusListing lets the keyboard go on from the current branch, or else from the listing.
function focusListing() {
  (byId("listing").querySelector(".mark[aria-current]") ?? byId("listing")).focus({ preventScroll: true });
}

// notes say what the viewer cannot show.
function notes(file) {
  const untraced = source.chosen - source.traces.length;
  return [
    file.missing && "This file could not be read, so its lines are shown without their text.",
    !file.missing && file.rows.some((row) => !row.tokens) && "The coverage cites lines that this file does not have.",
    file.cutAfter && `To keep the page small, this file is left out after line ${comma(file.cutAfter)}.`,
    source.filesLeftOut && `The page has no room for ${count(source.filesLeftOut, "further file")}; the lcov format covers all of the source.`,
    untraced && `Only the first ${count(source.traces.length, "chosen test")} can be lit; ${comma(untraced)} are left out.`,
  ].filter(Boolean);
}

// visit shows a line, and scrolls the listing only if the line is out of sight.
function visit(file, line, branch = null, survivor = null) {
  const page = Math.floor(Math.max(file.rows.findIndex((row) => row.number === line), 0) / PAGE_ROWS);
  show({ file, page, line, branch, survivor });
  const listing = byId("listing");
  const row = listing.querySelector(".current");
  const top = row?.offsetTop ?? 0;
  if (top < listing.scrollTop || top + (row?.offsetHeight ?? 0) > listing.scrollTop + listing.clientHeight) {
    listing.scrollTop = top - listing.clientHeight / 3;
  }
}

function turnPage(step) {
  show({ page: view.page + step });
  byId("listing").scrollTop = 0;
}

// light marks a test's lines. It goes to a branch that no other chosen test takes, or else to the test's first line.
function light(trace) {
  show({ trace, branch: null });
  if (!trace || visitNext((branch) => takesAlone(trace, branch))) return;
  const file = [view.file, ...source.files].find((f) => f.reachedBy(trace));
  if (file) visit(file, file.rows.find((row) => row.id !== undefined && trace.lines.has(row.id)).number);
}

const hasMarks = (file, outcome) => file.counts[outcome] > 0 || (outcome === "never" && view.throws && file.counts.throws > 0);

// findNext goes round all files for the next item that is wanted. In the current file it starts after the item at the index.
function findNext(itemsOf, after, wanted) {
  const at = source.files.indexOf(view.file);
  for (const file of [...source.files.slice(at), ...source.files.slice(0, at + 1)]) {
    const item = itemsOf(file).find((candidate, i) => i > after && wanted(candidate));
    if (item) return { file, item };
    after = -1;
  }
  return null;
}

// visitNext goes to the next branch that is wanted, and reports whether there is one.
function visitNext(wanted) {
  const found = findNext((file) => file.branches, view.file.branches.indexOf(view.branch), wanted);
  if (found) visit(found.file, found.item.line, found.item);
  return found !== null;
}

function stepTo(wanted) {
  if (!visitNext(wanted)) byId("detail").replaceChildren(element("p", "aside", "The rest are in a part of the source that is left out."));
  revealDetail();
}

function stepToSurvivor() {
  const { survivors } = view.file;
  const passed = view.survivor ? survivors.indexOf(view.survivor) : survivors.findLastIndex((survivor) => survivor.line < view.line);
  const { file, item } = findNext((f) => f.survivors, passed, isReached);
  visit(file, item.line, null, item);
  // The toolbar may be all of the viewer that is on the screen, and a row with many mutants may be taller than the listing.
  byId("viewer").scrollIntoView({ block: "nearest" });
  byId("listing").scrollLeft = 0;
  byId("listing").querySelector(".survivor.chosen :is(ins, del)")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// On a narrow screen the panel of tests stands below the listing.
function revealDetail() {
  byId("detail").scrollIntoView({ block: "nearest" });
}

function moveByKey(event) {
  const focused = event.target.dataset.branch;
  if (!focused) return;
  const branches = view.file.branches.filter((branch) => shows(view, branch));
  const at = branches.findIndex((branch) => branch.id === +focused);
  const { line } = branches[at];
  const next = {
    ArrowRight: branches[at + 1],
    ArrowLeft: branches[at - 1],
    ArrowDown: branches.find((branch) => branch.line > line),
    ArrowUp: branches.findLast((branch) => branch.line < line),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  visit(view.file, next.line, next);
}

// visitPlace follows a link that reads "path:line", and may name a branch on that line.
function visitPlace(link) {
  const [, path, number] = link.textContent.match(/^(.*):(\d+)$/);
  const file = source.files.find((f) => f.path === path);
  const row = file?.rows.find((r) => r.number === +number);
  if (!row) {
    byId("detail").replaceChildren(element("p", "aside", `The page has no room for ${link.textContent}.`));
    return;
  }
  const branch = row.branches.find((b) => b.id === +link.dataset.branch) ?? null;
  if (branch && !shows(view, branch)) view.throws = byId("throws").checked = true;
  visit(file, row.number, branch);
}

// enterViewer leaves a step in the history, so that Back returns to where the reader was.
function enterViewer() {
  history.pushState(null, "");
  byId("viewer").scrollIntoView();
  revealDetail();
  focusListing();
}

function followClick(event) {
  const target = event.target.closest("[data-branch], [data-trace], a.place");
  if (!target) return;
  const { branch, trace } = target.dataset;
  if (target.matches("a.place")) {
    event.preventDefault(); // the browser would move the focus to the top of the viewer
    visitPlace(target);
    enterViewer();
  } else if (branch) {
    const found = view.file.branches.find((b) => b.id === +branch);
    visit(view.file, found.line, found);
    revealDetail();
  } else if (byId("detail").contains(target)) {
    show({ trace: source.traces[trace] === view.trace ? null : source.traces[trace] });
    byId("detail").querySelector(`[data-trace="${trace}"]`).focus();
  } else {
    light(source.traces[trace]);
    enterViewer();
  }
}

function fileOption({ path, index, counts }) {
  const gaps = [counts.lost && `${comma(counts.lost)} lost`, counts.never && `${comma(counts.never)} never taken`].filter(Boolean);
  return new Option(source.files.length > 1 && gaps.length ? `${path} (${gaps.join(", ")})` : path, index);
}

function startViewer() {
  const on = (id, type, listener) => byId(id).addEventListener(type, listener);
  for (const file of source.files) byId("file").add(fileOption(file));
  source.traces.forEach(({ test }, rank) => byId("test").add(new Option(`test ${test + 1}: ${source.names[test]}`, rank)));
  on("file", "change", (event) => visit(source.files.find((file) => file.index === +event.target.value), null));
  on("test", "change", (event) => light(source.traces[event.target.value] ?? null));
  on("throws", "change", (event) => show({ throws: event.target.checked }));
  on("page-before", "click", () => turnPage(-1));
  on("page-after", "click", () => turnPage(1));
  on("listing", "keydown", moveByKey);
  document.addEventListener("click", followClick);
  for (const outcome of ["lost", "never"]) on(`next-${outcome}`, "click", () => stepTo((branch) => branch.outcome === outcome && shows(view, branch)));
  on("next-sole", "click", () => stepTo((branch) => takesAlone(view.trace, branch)));
  on("next-survivor", "click", stepToSurvivor);
  const gap = ["lost", "never"].map((outcome) => view.file.branches.find((b) => b.outcome === outcome && shows(view, b))).find(Boolean);
  visit(view.file, gap?.line ?? null, gap);
}

if (view.file) startViewer();
else byId("viewer").replaceChildren(element("p", "toolbar", "The page has no room for the source; the lcov format covers all of it."));
