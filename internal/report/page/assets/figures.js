// Readings for the chart and the heat map, which are drawn already.

const { noun, nouns } = document.body.dataset;

function across(event, figure) {
  const box = figure.getBoundingClientRect();
  return Math.min(Math.max((event.clientX - box.left) / box.width, 0), 0.9999);
}

function watchCurve() {
  const points = dataOf("curve-data");
  const last = points.at(-1);
  const slider = byId("curve-slider");
  const plot = document.querySelector("#curve .plot");
  let held = slider.valueAsNumber;

  function read(index) {
    const point = points[index];
    const x = `${(100 * point.tests) / Math.max(last.tests, 1)}%`;
    const reading = byId("curve-reading");
    slider.value = index;
    byId("curve-cursor").setAttribute("x1", x);
    byId("curve-cursor").setAttribute("x2", x);
    const best = !point.best ? `The best pick keeps at least ${comma(point.covered)}.`
      : point.covered > point.greedy ? `The best pick keeps ${comma(point.covered)} (${point.kept}).` : "No pick keeps more.";
    reading.replaceChildren(
      element("b", "", count(point.tests, "test")),
      `: the greedy pick keeps ${comma(point.greedy)} of ${comma(last.covered)} ${last.covered === 1 ? noun : nouns} (${point.greedyKept}). ${best}`,
      point.random === null ? "" : ` Random picks average ${comma(+point.random.toFixed(1))}.`,
    );
    slider.setAttribute("aria-valuetext", reading.textContent);
  }

  function nearest(event) {
    const distances = points.map((point) => Math.abs(point.tests - across(event, plot) * last.tests));
    return distances.indexOf(Math.min(...distances));
  }

  slider.addEventListener("input", () => read((held = slider.valueAsNumber)));
  plot.addEventListener("pointermove", (event) => read(nearest(event)));
  plot.addEventListener("pointerleave", () => read(held));
  plot.addEventListener("click", (event) => read((held = nearest(event))));
  read(held);
}

function watchHeat() {
  const columns = dataOf("heat-data");

  function read(event) {
    const test = event.target.dataset.label;
    if (!test) return;
    const column = columns[Math.floor(across(event, event.target) * columns.length)];
    byId("heat-reading").textContent = `${test}\n${column.label}${column.lost ? ` (a ${noun} is lost here)` : ""}`;
  }

  // A tap moves no pointer.
  for (const type of ["pointermove", "pointerdown"]) byId("heat").addEventListener(type, read);
}

if (byId("curve")) watchCurve();
watchHeat();
