// The table: search, sort, and choosing a row.

const PAGE = 200;
const table = { ordered: rows, found: rows, shown: PAGE, chosen: null };

function drawHeadings(onChange) {
  const first = { name: content.noun === "rule" ? "rule" : "pattern", ranks: rows.map((row) => row.text) };
  const headings = [first, ...content.columns].map((column) => {
    const words = column.name.split(/(?<=_)/).flatMap((word) => [word, make("wbr")]);
    const heading = make("th", { title: column.meaning ?? "" }, make("button", {}, ...words));
    heading.onclick = () => {
      const ascending = heading.ariaSort ? heading.ariaSort === "descending" : column === first;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = ascending ? "ascending" : "descending";
      table.ordered = sortedBy(column.ranks, ascending ? 1 : -1);
      onChange();
    };
    return heading;
  });
  find("#rows thead tr").append(...headings);
  for (const { name, meaning } of content.columns) {
    find("#meanings").append(make("div", {}, make("dt", {}, name), make("dd", {}, meaning)));
  }
}

// Rows with no value come last in both directions.
function sortedBy(ranks, direction) {
  return [...rows].sort((one, other) => {
    const [a, b] = [ranks[one.place], ranks[other.place]];
    return (a === null) - (b === null) || ((a > b) - (a < b)) * direction;
  });
}

function drawTable() {
  const query = plain(find("#search").value);
  const words = /→| \+ /.test(query) ? [query] : query.split(" ");
  table.found = table.ordered.filter((row) => words.every((word) => row.text.includes(word)));
  const shown = table.found.slice(0, table.shown);
  find("#rows > tbody").replaceChildren(...shown.flatMap(drawRow));
  find("#status").textContent =
    `Showing ${number(shown.length)} of ${number(table.found.length)}${query ? " that match" : ""}.`;
  find("#more").hidden = shown.length === table.found.length;
}

function drawRow(row) {
  const elements = row.elements.map(drawElement);
  elements.at(-1).classList.toggle("outcome", content.noun === "rule");
  const cells = content.columns.map((column) => make("td", {}, column.texts[row.place]));
  const pattern = joined(elements, " → ");
  if (!row.details) {
    return [make("tr", {}, make("td", {}, ...pattern), ...cells)];
  }
  const open = row === table.chosen;
  const button = make("button", { id: `row-${row.place}`, ariaExpanded: String(open) }, ...pattern);
  const line = make("tr", { onclick: () => choose(open ? null : row, row) }, make("td", {}, button), ...cells);
  if (!open) {
    return [line];
  }
  return [line, make("tr", { className: "opened" }, make("td", { colSpan: cells.length + 1 }, drawDetails(row)))];
}

// Open one row or none, and keep the focus on the row that was asked for.
function choose(row, focused) {
  table.chosen = row;
  table.shown = Math.max(table.shown, table.found.indexOf(focused) + 1);
  drawTable();
  find(`#row-${focused.place}`).focus();
  find("#details")?.scrollIntoView({ block: "nearest" });
}
