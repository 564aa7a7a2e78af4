// Draws the page, and connects its controls.

// Rules and contrasts are about their rows, and the rest about the data as a whole.
let view = content.paths && content.noun === "pattern" ? "paths" : "rows";

function redraw() {
  drawTable();
  if (view === "rows") {
    drawFlows(view);
  }
}

function hint() {
  if (!rows.length) {
    return "";
  }
  if (!content.details) {
    return "This page was made without the data, so it has no steps, waits or real sequences.";
  }
  const some = content.details.length < rows.length;
  const bound = some ? ` Only the top ${number(content.details.length)} rows, marked ▸, have these.` : "";
  return `Choose a row to see its steps, its waits and real sequences that hold it.${bound}`;
}

find("#hint").textContent = hint();
find("#real").hidden = !content.details?.length;
find("#views").hidden = !content.paths;
find("#view-paths").onclick = () => drawFlows(view = "paths");
find("#view-rows").onclick = () => drawFlows(view = "rows");
find("#search").oninput = () => { table.shown = PAGE; redraw(); };
find("#more").onclick = () => { table.shown += 5 * PAGE; drawTable(); };
// Plotly is large and comes last, so the table shows before it.
window.onload = window.onresize = () => drawFlows(view);
drawHeadings(redraw);
drawTable();
