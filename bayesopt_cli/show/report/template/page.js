"use strict";

const RELOAD_SECONDS = 10;

const AXIS = {
  gridcolor: "#eef1f5", zeroline: false, automargin: true, exponentformat: "e", minexponent: 5,
  tickfont: { size: 11, color: "#626d80" }, title: { font: { size: 12, color: "#626d80" } },
  fixedrange: matchMedia("(pointer: coarse)").matches, // a finger scrolls the page
};
const TEMPLATE = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1c2430" },
    margin: { l: 8, r: 8, t: 8, b: 8, pad: 3 },
    xaxis: AXIS,
    yaxis: AXIS,
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", bordercolor: "#8993a4", font: { color: "#1c2430" }, align: "left" },
    legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom", font: { size: 11 } },
  },
};
// Without the tool bar there is also no button that would upload the data.
const CONFIG = { displayModeBar: false, showSendToCloud: false, responsive: true, typesetMath: false };

async function drawPlots() {
  let painted = performance.now();
  for (const element of document.querySelectorAll(".plot")) {
    const { data, layout } = JSON.parse(element.firstElementChild.textContent);
    await Plotly.newPlot(element, data, { ...layout, template: TEMPLATE }, CONFIG);
    if (element.matches(".parallel")) await lightUpOnHover(element, layout.meta.stride);
    if (performance.now() - painted > 100) {
      await new Promise((resume) => setTimeout(resume));
      painted = performance.now();
    }
  }
  document.body.dataset.drawn = "";
}

// A trace holds many lines, each of `stride` points.
async function lightUpOnHover(element, stride) {
  const light = element.data.length;
  const line = { color: "#dd8a0c", width: 3 };
  await Plotly.addTraces(element, { x: [], y: [], mode: "lines", line, hoverinfo: "skip", showlegend: false });
  element.on("plotly_hover", ({ points: [{ data, pointIndex }] }) => {
    const first = pointIndex - (pointIndex % stride);
    const [x, y] = [data.x, data.y].map((all) => [all.slice(first, first + stride)]);
    if (String(y) !== String(element.data[light].y)) Plotly.restyle(element, { x, y }, light);
  });
}

// Empty cells come last either way.
function sortBy(heading, order) {
  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const { textContent: text, dataset } = row.cells[heading.cellIndex];
    return { row, text, number: Number(dataset.key ?? ("numeric" in heading.dataset ? text : NaN)) };
  });
  const sign = order === "ascending" ? 1 : -1;
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  const compare = (a, b) => (isNaN(a.number - b.number) ? byText(a.text, b.text) : a.number - b.number);
  keyed.sort((a, b) => !a.text - !b.text || sign * compare(a, b));
  body.replaceChildren();
  for (const { row } of keyed) body.append(row);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  history.replaceState({ column: heading.cellIndex, order }, ""); // outlives a reload
}

function makeSortable(headings) {
  for (const heading of headings) {
    heading.onclick = () => sortBy(heading, heading.ariaSort === "ascending" ? "descending" : "ascending");
  }
  if (headings[history.state?.column]) sortBy(headings[history.state.column], history.state.order);
}

// Never under the reader's hands, nor in a tab that nobody sees.
function reloadWhenIdle() {
  let timer;
  const postpone = () => {
    clearTimeout(timer);
    timer = setTimeout(() => (document.hidden ? postpone() : location.reload()), 1000 * RELOAD_SECONDS);
  };
  for (const event of ["pointermove", "pointerdown", "keydown", "scroll"]) addEventListener(event, postpone, true);
  postpone();
}

makeSortable(document.querySelectorAll("#trials th"));
drawPlots().then(() => "live" in document.body.dataset && reloadWhenIdle());
