// What the picture shows: how the sequences begin, or the table's first rows.

const BANDS = 10;
const MOST_STEPS = 12;
const ROWS_SEARCHED = 200;
const colourAt = (place) => COLOURS[place % COLOURS.length];
const isFlow = (row) => row.elements.length > 1 && row.elements.length <= MOST_STEPS;

function drawFlows(view) {
  if (!window.Plotly) {
    return;
  }
  find("#view-paths").ariaPressed = String(view === "paths");
  find("#view-rows").ariaPressed = String(view === "rows");
  clearSankey();
  find("#bars").replaceChildren();
  find("#legend").replaceChildren();
  find("#caption").textContent = view === "paths" ? drawPaths() : drawFirstRows();
}

// Each function that draws returns its caption.
function drawPaths() {
  const colours = new Map();
  const blocks = content.paths.blocks.map(({ element, kind, position }) => {
    if (kind) {
      return { column: position, label: `(${kind})`, name: `(${kind})`, colour: GREY };
    }
    colours.set(element, colours.get(element) ?? colourAt(colours.size));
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
  const sized = table.found.filter((row) => content.widths[row.place]);
  const banded = withoutRestatements(sized.filter(isFlow).slice(0, ROWS_SEARCHED));
  // Where rows extend each other, the bands hold the single steps already.
  const barred = content.extends && banded.length ? [] : sized.slice(0, BANDS).filter((row) => !isFlow(row));
  const colours = coloursOf([...banded, ...barred]);
  const captions = [];
  if (banded.length) {
    captions.push(drawBands(banded, colours));
  }
  if (barred.length && content.thickness) {
    captions.push(drawBars(barred, colours));
  }
  return captions.length ? `${captions.join(" ")} The picture follows the table's search and order.` : "There is nothing to draw.";
}

function drawBands(drawn, colours) {
  const toOutcome = content.noun === "rule";
  const blocks = new Map();
  const bands = drawn.flatMap((row) => {
    const path = row.elements.map((element, step) => {
      const column = toOutcome ? step - row.elements.length : step;
      const key = `${column} ${element}`;
      const block = { column, label: content.labels[element], colour: GREY, hover: [spelt(element)] };
      return blocks.get(key) ?? blocks.set(key, block).get(key);
    });
    const colour = colours.get(row);
    const figures = content.columns.slice(0, 8).map((column) => `${column.name}: ${column.texts[row.place]}`);
    const hover = [row.elements.map(spelt).join(" → "), ...figures];
    const size = content.widths[row.place];
    return path.slice(1).map((target, step) => ({ source: path[step], target, size, colour, hover, row }));
  });
  drawSankey([...blocks.values()], bands, toOutcome ? "right" : "left");
  const which = content.extends ? "The longest of the table's first rows" : "The table's first rows of several steps that restate no other";
  const thickness = content.thickness ? `, as thick as its “${content.thickness}”` : "";
  return `${which}, from left to right. Each band is one row${thickness}. A sequence may lie on several bands.`;
}

// A colour for each row. Rows of one group share theirs, which the legend names.
function coloursOf(drawn) {
  const groups = content.columns.find((column) => column.name === "group");
  const keys = drawn.map((row) => (groups ? groups.texts[row.place] : row));
  const distinct = [...new Set(keys)];
  for (const [place, name] of groups ? distinct.entries() : []) {
    find("#legend").append(make("span", { style: `border-color: ${colourAt(place)}` }, `group “${name}”`));
  }
  return new Map(drawn.map((row, place) => [row, colourAt(distinct.indexOf(keys[place]))]));
}

function drawBars(drawn, colours) {
  const column = content.columns.find(({ name }) => name === content.thickness);
  const widest = Math.max(...drawn.map((row) => content.widths[row.place]));
  for (const row of drawn) {
    const pattern = make("td", {}, ...joined(row.elements.map(drawElement), " → "));
    const bar = make("td", {}, drawBar(content.widths[row.place] / widest, "bar"));
    bar.style.setProperty("--accent", colours.get(row));
    find("#bars").append(make("tr", {}, pattern, bar, make("td", {}, column.texts[row.place])));
  }
  return `Bars give the “${column.name}” of the first rows that are too short or too long for a band.`;
}

// The first rows that restate none before. Where rows extend each other, the longer stays.
function withoutRestatements(candidates) {
  let drawn = [];
  for (const row of candidates) {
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
