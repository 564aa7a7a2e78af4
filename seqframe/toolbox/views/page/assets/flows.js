// What the picture shows: how the sequences begin, or the table's first rows.

const BANDS = 10;
const MOST_STEPS = 12;
const ROWS_SEARCHED = 200;

function drawFlows(view) {
  if (!window.Plotly) {
    return;
  }
  find("#view-paths").ariaPressed = String(view === "paths");
  find("#view-rows").ariaPressed = String(view === "rows");
  clearSankey();
  find("#bars").replaceChildren();
  find("#caption").textContent = view === "paths" ? drawPaths() : drawFirstRows();
}

// Each of these three draws the picture, and returns its caption.
function drawPaths() {
  const colours = new Map();
  const blocks = content.paths.blocks.map(({ element, kind, position }) => {
    if (kind) {
      return { column: position, label: `(${kind})`, name: `(${kind})`, colour: GREY };
    }
    colours.set(element, colours.get(element) ?? COLOURS[colours.size % COLOURS.length]);
    return { column: position, label: content.labels[element], name: spelt(element), colour: colours.get(element) };
  });
  const bands = content.paths.links.map(([from, to, size]) => {
    const [source, target] = [blocks[from], blocks[to]];
    const hover = [`${source.name} → ${target.name}`, `sequences: ${number(size)}`];
    return { source, target, size, hover, colour: source.colour };
  });
  for (const block of blocks) {
    const through = bands.filter((band) => (block.column ? band.target : band.source) === block);
    block.size = through.reduce((sum, band) => sum + band.size, 0);
    block.hover = [block.name, `sequences: ${number(block.size)}`];
  }
  drawSankey(blocks.filter((block) => block.size), bands, "left");
  return "The first events of every sequence, from left to right. A band is as thick as the number of " +
    "sequences that go straight from one event to the next. Rarer events are grouped as (other).";
}

function drawFirstRows() {
  const drawn = rowsToDraw();
  if (!drawn.length) {
    return drawBars();
  }
  const toOutcome = content.noun === "rule";
  const blocks = new Map();
  const groups = content.columns.find((column) => column.name === "group");
  const bands = drawn.flatMap((row, rank) => {
    const path = row.elements.map((element, step) => {
      const column = toOutcome ? step - row.elements.length : step;
      const key = `${column} ${element}`;
      const block = { column, label: content.labels[element], colour: GREY, hover: [spelt(element)] };
      return blocks.get(key) ?? blocks.set(key, block).get(key);
    });
    const colour = COLOURS[(groups ? groups.ranks[row.place] : rank) % COLOURS.length];
    const figures = content.columns.slice(0, 8).map((column) => `${column.name}: ${column.texts[row.place]}`);
    const hover = [row.elements.map(spelt).join(" → "), ...figures];
    const size = content.widths[row.place];
    return path.slice(1).map((target, step) => ({ source: path[step], target, size, colour, hover, row }));
  });
  drawSankey([...blocks.values()], bands, toOutcome ? "right" : "left");
  const which = content.extends ? "The longest of the table's first rows" : "The table's first rows of several steps that restate no other";
  const thickness = content.thickness ? `, as thick as its “${content.thickness}”` : "";
  return `${which}, from left to right. Each band is one row${thickness}${groups ? ", in its group's colour" : ""}. ` +
    "A sequence may lie on several bands. The picture follows the table's search and order.";
}

function drawBars() {
  const first = table.found.filter((row) => content.widths[row.place]).slice(0, BANDS);
  const column = content.columns.find(({ name }) => name === content.thickness);
  if (!first.length || !column) {
    return "There is nothing to draw.";
  }
  const widest = Math.max(...first.map((row) => content.widths[row.place]));
  for (const { elements, place } of first) {
    const pattern = make("td", {}, ...joined(elements.map(drawElement), " → "));
    const bar = make("td", {}, drawBar(content.widths[place] / widest, "bar"));
    find("#bars").append(make("tr", {}, pattern, bar, make("td", {}, column.texts[place])));
  }
  return `No row here has 2 to ${MOST_STEPS} steps to draw as a flow. The bars are the first rows' “${column.name}”.`;
}

// The first rows that restate none before. Where rows extend each other, the longer stays.
function rowsToDraw() {
  const drawable = (row) => content.widths[row.place] && row.elements.length > 1 && row.elements.length <= MOST_STEPS;
  let drawn = [];
  for (const row of table.found.filter(drawable).slice(0, ROWS_SEARCHED)) {
    if (drawn.some((other) => restates(row, other))) {
      continue;
    }
    const kept = content.extends ? drawn.filter((other) => !isPartOf(other, row)) : drawn;
    if (kept.length === BANDS) {
      break;
    }
    drawn = [...kept, row];
  }
  return drawn;
}

// A longer rule restates a better one that it holds, whereas a longer pattern says more.
function restates(row, earlier) {
  return isPartOf(row, earlier) || (content.noun === "rule" && isPartOf(earlier, row));
}

function isPartOf(inner, outer) {
  let matched = 0;
  for (const element of outer.elements) {
    const wanted = content.elements[inner.elements[matched]];
    matched += wanted?.every((name) => content.elements[element].includes(name)) ? 1 : 0;
  }
  return matched === inner.elements.length;
}
