// Blocks and bands as a Sankey diagram. Only this file speaks to Plotly.

const COLOURS = [
  "#3b7dd8", "#e8912d", "#3aa675", "#d9534f", "#8e6bc9", "#2bb0c5",
  "#c9a90f", "#d56aa8", "#8c6d4f", "#7fae2e", "#5560b5", "#e2775a",
];
const GREY = "#9aa3ad";
const CLEAR = "rgba(0, 0, 0, 0)";
const HOVER_LINE = 70; // characters
const PIXELS = { character: 7.5, column: 165, block: 48, leastHeight: 220, mostHeight: 520 };

// Plotly reads some HTML in any text, and decodes these three entities.
const escaped = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const hoverText = (lines) => lines.map((text) => wrapped(text, HOVER_LINE)).join("<br>");

function wrapped(text, characters) {
  const line = new RegExp(`\\S.{0,${characters - 1}}(?=\\s|$)|\\S{1,${characters}}`, "gu");
  return (text.match(line) ?? []).map(escaped).join("<br>");
}

function faded(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  return `rgba(${red}, ${green}, ${blue}, 0.35)`;
}

// A block has a column, a label, a colour and lines to show on hover. A band has those last two,
// its source and target among the blocks, a size, and perhaps the row that a click chooses.
function drawSankey(blocks, bands, align) {
  const columns = Map.groupBy(blocks, (block) => block.column);
  const tallest = Math.max(...[...columns.values()].map((column) => column.length));
  // Plotly labels the last column on its left, over the labels before. An unseen one takes that place.
  const last = blocks.filter((block) => block.column === Math.max(...columns.keys()));
  const unseen = { label: "", hover: [] };
  const size = Math.min(...bands.map((band) => band.size)) / 1000;
  const nodes = [...blocks, unseen];
  const links = [...bands, ...last.map((source) => ({ source, target: unseen, size, hover: [] }))];
  const flows = find("#flows");
  const width = Math.max(flows.parentNode.clientWidth, PIXELS.column * columns.size);
  const labelLine = Math.floor(width / columns.size / PIXELS.character);

  // Users' text goes in as data, so that Plotly never reads it as a template.
  const hovertemplate = "%{customdata}<extra></extra>";
  const trace = {
    type: "sankey",
    arrangement: "fixed",
    textfont: { family: "system-ui, sans-serif", size: 13 },
    node: {
      align,
      pad: 24,
      thickness: 14,
      line: { width: 0 },
      label: nodes.map((node) => wrapped(node.label, labelLine)),
      color: nodes.map((node) => node.colour ?? CLEAR),
      customdata: nodes.map((node) => hoverText(node.hover)),
      hovertemplate,
    },
    link: {
      source: links.map((link) => nodes.indexOf(link.source)),
      target: links.map((link) => nodes.indexOf(link.target)),
      value: links.map((link) => link.size),
      color: links.map((link) => (link.colour ? faded(link.colour) : CLEAR)),
      // Plotly lights up together the links that share a label.
      label: links.map((link) => (link.row ? String(link.row.place) : "")),
      customdata: links.map((link) => hoverText(link.hover)),
      hovertemplate,
    },
  };
  const layout = {
    width,
    height: Math.min(Math.max(PIXELS.block * (tallest + 2), PIXELS.leastHeight), PIXELS.mostHeight),
    margin: { l: 2, r: 2, t: 16, b: 16 },
    paper_bgcolor: CLEAR,
    hoverlabel: { align: "left", bgcolor: "#24292f", bordercolor: "#24292f", font: { color: "#fff" } },
  };
  Plotly.newPlot(flows, [trace], layout, { displayModeBar: false });
  flows.on("plotly_click", ({ points: [point] }) => {
    const row = point.source && links[point.pointNumber].row;
    if (row?.details) {
      choose(row, row);
    }
  });
}

function clearSankey() {
  Plotly.purge(find("#flows"));
}
