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
    reading.replaceChildren(
      element("b", "", count(point.tests, "test")),
      `: ${comma(point.covered)} of ${comma(last.covered)} ${last.covered === 1 ? noun : nouns} (${point.kept}). Random picks average ${comma(+point.random.toFixed(1))}.`,
    );
    slider.setAttribute("aria-valuetext", reading.textContent);
  }

  slider.addEventListener("input", () => read((held = slider.valueAsNumber)));
  plot.addEventListener("pointerleave", () => read(held));
  plot.addEventListener("click", () => (held = slider.valueAsNumber));
  plot.addEventListener("pointermove", (event) => {
    const distances = points.map((point) => Math.abs(point.tests - across(event, plot) * last.tests));
    read(distances.indexOf(Math.min(...distances)));
  });
  read(held);
}

function watchHeat() {
  const columns = dataOf("heat-data");
  byId("heat").addEventListener("pointermove", (event) => {
    const test = event.target.dataset.label;
    if (!test) return;
    const column = columns[Math.floor(across(event, event.target) * columns.length)];
    byId("heat-reading").textContent = `${test}\n${column.label}${column.lost ? ` (a ${noun} is lost here)` : ""}`;
  });
}

watchCurve();
watchHeat();
