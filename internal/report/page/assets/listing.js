// Draws a page of the source, and what is known of one branch. Neither changes the view that it is given.

const PAGE_ROWS = 500;
const ROW_MARKS = 24;
const GUTTER_MARKS = 8;
const LISTED_TESTS = 12;
const CONTEXT = 80;
const MUTANT_WORDS = {
  survived: ["survives", "Tests run this edit, and none notices."],
  killed: ["lost", "Only dropped tests were seen to notice this edit."],
  unreached: ["unreached", "No test runs this edit."],
};
const OUTCOME_WORDS = { kept: "Kept", lost: "Lost by the reduction", never: "Never taken" };

// A throw branch that some test takes matters like any other, and always shows.
const shows = (view, branch) => view.throws || !branch.throws || branch.outcome !== "never";
const markClass = (branch) => `mark ${branch.outcome}${branch.throws ? " throw" : ""}`;
const branchName = (branch) => `${branch.throws ? "Throw branch" : "Branch"} ${branch.number} on line ${branch.line}`;
const takesAlone = (trace, branch) => branch.keptTests === 1 && trace?.branches.has(branch.id) === true;
const pageOf = (view) => view.file.rows.slice(view.page * PAGE_ROWS, (view.page + 1) * PAGE_ROWS);

function drawListing(view) {
  const rows = pageOf(view);
  const listing = element("div", "", ...rows.map((row) => drawRow(view, row)));
  const marks = Math.max(0, ...rows.map((row) => row.branches.filter((branch) => shows(view, branch)).length));
  listing.style.setProperty("--marks", Math.min(marks, GUTTER_MARKS));
  listing.style.setProperty("--digits", String(rows.at(-1)?.number).length);
  return listing;
}

// layoutOf changes whenever the listing must be drawn anew.
function layoutOf(view) {
  const row = pageOf(view).find((r) => r.number === view.branch?.line);
  const start = row ? firstMark(view, row.branches.filter((branch) => shows(view, branch))) : 0;
  return [view.file.index, view.page, view.throws, start && `${row.number}:${start}`].join();
}

// paintListing shows the chosen line, branch and test on a listing that is drawn already.
function paintListing(view, listing) {
  pageOf(view).forEach((row, i) => {
    const { classList } = listing.children[i];
    classList.toggle("lit", row.id !== undefined && view.trace?.lines.has(row.id) === true);
    classList.toggle("sole", row.branches.some((branch) => takesAlone(view.trace, branch)));
    classList.toggle("current", row.number === view.line);
  });
  for (const part of listing.querySelectorAll(".survivor, mark")) {
    const { mutant, mutants = mutant } = part.dataset;
    part.classList.toggle("chosen", mutants.split(" ").includes(String(view.survivor?.number)));
  }
  const marks = [...listing.querySelectorAll(".mark")];
  const current = marks.find((mark) => +mark.dataset.branch === view.branch?.id);
  const sole = new Set(view.file.branches.filter((branch) => takesAlone(view.trace, branch)).map((branch) => branch.id));
  for (const mark of marks) {
    mark.classList.toggle("sole", sole.has(+mark.dataset.branch));
    mark.classList.toggle("lit", view.trace?.branches.has(+mark.dataset.branch) === true);
    mark.ariaCurrent = mark === current ? "true" : null;
    mark.tabIndex = mark === (current ?? marks[0]) ? 0 : -1; // the marks are one stop for the Tab key
  }
}

function drawRow(view, row) {
  const text = (row.tokens ?? []).map(([, piece]) => piece).join("");
  const drawn = element("div", `row ${row.outcome ?? ""}`,
    element("span", "number", row.number), drawMarks(view, row), element("code", "", ...drawCode(row), ...row.survivors.map((s) => drawSurvivor(s, text))));
  drawn.dataset.line = row.number;
  return drawn;
}

// drawCode colours a line, and marks each piece that one of its mutants edits.
function drawCode({ tokens = [], survivors }) {
  let end = 0;
  return tokens.flatMap(([kind, text]) => {
    const start = end;
    end += text.length;
    const inner = survivors.flatMap(({ from, to }) => [from, to]).filter((at) => start < at && at < end);
    const cuts = [...new Set([start, ...inner, end])].sort((a, b) => a - b);
    return cuts.slice(1).map((to, i) => {
      const piece = text.slice(cuts[i] - start, to - start);
      const edits = survivors.filter((survivor) => survivor.from <= cuts[i] && to <= survivor.to);
      if (!edits.length) return kind ? element("span", kind, piece) : piece;
      const mark = element("mark", kind, piece);
      mark.dataset.mutants = edits.map((survivor) => survivor.number).join(" ");
      return mark;
    });
  });
}

// drawSurvivor repeats the line with the edit in it. Of a long line it shows only what stands around the edit.
function drawSurvivor({ number, status, from, to, removed, added }, line) {
  const before = from > CONTEXT ? `…${line.slice(from - CONTEXT / 2, from)}` : line.slice(0, from);
  const after = line.length > to + CONTEXT / 2 ? `${line.slice(to, to + CONTEXT / 2)}…` : line.slice(to).trimEnd();
  const edit = [removed && element("del", "", removed), added && element("ins", "", added)];
  const [word, meaning] = MUTANT_WORDS[status];
  const drawn = element("span", `survivor ${status}`, before, ...edit, after, element("small", "", `#${number} ${word}`));
  drawn.title = `Mutant ${number}. ${meaning}`;
  drawn.dataset.mutant = number;
  return drawn;
}

// A line of a template can have thousands of branches; it shows those around the current one.
const firstMark = (view, branches) => Math.floor(Math.max(branches.indexOf(view.branch), 0) / ROW_MARKS) * ROW_MARKS;

function drawMarks(view, row) {
  const branches = row.branches.filter((branch) => shows(view, branch));
  const start = firstMark(view, branches);
  const marks = element("span", "marks", ...branches.slice(start, start + ROW_MARKS).map(drawMark));
  if (branches.length > ROW_MARKS) {
    const more = element("button", "more", `${comma(branches.length)} in all…`);
    more.dataset.branch = (branches[start + ROW_MARKS] ?? branches[0]).id;
    more.tabIndex = -1;
    marks.append(more);
  }
  return marks;
}

function drawMark(branch) {
  const mark = element("button", markClass(branch));
  mark.dataset.branch = branch.id;
  mark.title = mark.ariaLabel = `${branchName(branch)}: ${OUTCOME_WORDS[branch.outcome].toLowerCase()}`;
  return mark;
}

function drawDetail(source, view) {
  const { branch } = view;
  if (!branch) {
    return [
      element("p", "aside", "Choose a mark to see which tests take its branch. The arrow keys move from mark to mark."),
      element("p", "aside", "A sign beside a line's number means that the whole line is lost (▲) or never runs (✕)."),
      view.file.survivors.length ? element("p", "aside", "Below a line stand its mutants that no chosen test was seen to kill (◆), and those that no test reaches (◇).") : "",
    ];
  }
  const keptTests = source.traces.filter((trace) => trace.branches.has(branch.id)).slice(0, LISTED_TESTS);
  const examples = branch.examples.filter((test) => !keptTests.some((trace) => trace.test === test));
  const name = (test) => [element("b", "", `Test ${test + 1} `), element("code", "", source.names[test] ?? "")];
  const parts = [
    element("h3", "", element("i", markClass(branch)), OUTCOME_WORDS[branch.outcome]),
    element("p", "", `${branchName(branch)}, in `, element("code", "", branch.function)),
  ];
  if (takesAlone(view.trace, branch)) parts.push(element("p", "", `No chosen test but test ${view.trace.test + 1} takes it.`));
  if (branch.keptTests) {
    parts.push(...drawTests("the reduced suite", branch.keptTests, keptTests.map((trace) => {
      const button = element("button", "", ...name(trace.test));
      button.dataset.trace = source.traces.indexOf(trace);
      button.ariaPressed = trace === view.trace;
      return [button];
    })));
  }
  if (branch.fullTests) parts.push(...drawTests("the full suite", branch.fullTests, examples.map(name), keptTests.length));
  else parts.push(element("p", "aside", "No measured test takes this branch."));
  return parts;
}

function drawTests(suite, total, items, listedAbove = 0) {
  const rest = total - items.length - listedAbove;
  return [
    element("h4", "", `${count(total, "test")} in ${suite}`),
    element("ul", "", ...items.map((item) => element("li", "", ...item)),
      rest > 0 ? element("li", "aside", `… and ${comma(rest)} more, left out here.`) : ""),
  ];
}
