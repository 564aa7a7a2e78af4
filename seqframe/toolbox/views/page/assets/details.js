// A chosen pattern: its steps and waits, and its real timelines.

const STEP_HEADINGS = ["step", "sequences", "", "of the step before", "drop out", "median wait", "", "9 in 10 within"];

function drawDetails(row) {
  const { steps, timelines } = row.details;
  const about = steps[0].before === 1
    ? "The data is one sequence, so this follows only the first occurrence."
    : "How many of all the sequences get to each step, and how long after the step before they first do.";
  const parts = [make("h3", {}, "Steps and waits"), make("p", {}, about), drawSteps(row.elements, steps)];
  if (timelines.length) {
    const heading = content.noun === "contrast" ? "Real sequences, of any group" : "Real sequences";
    parts.push(make("h3", {}, heading), ...timelines.map((each) => drawTimeline(each, steps.length)));
  }
  return make("div", { id: "details" }, ...parts);
}

function drawSteps(elements, steps) {
  const lost = steps.map((step, place) => (place ? Math.max(step.before - step.sequences, 0) : 0));
  const mostLost = Math.max(...lost);
  const longest = Math.max(...steps.map((step) => step.ticks ?? 0));
  const all = steps[0].before;
  const cell = (child, worst) => make("td", { className: worst ? "worst" : "" }, child);
  const lines = steps.map((step, place) => make(
    "tr",
    {},
    make("td", {}, `${place + 1}. `, drawElement(elements[place])),
    cell(number(step.sequences)),
    cell(drawBar(step.sequences / all, "bar")),
    cell(step.before ? `${(100 * step.sequences / step.before).toFixed(1)}%${place ? "" : " of all"}` : ""),
    cell(place ? number(lost[place]) : "", mostLost && lost[place] === mostLost),
    cell(step.median ?? "", longest && step.ticks === longest),
    cell(drawBar(step.ticks / longest, "bar wait")),
    cell(step.p90 ?? ""),
  ));
  const headings = make("tr", {}, ...STEP_HEADINGS.map((heading) => make("th", {}, heading)));
  return make("table", { id: "steps" }, make("thead", {}, headings), make("tbody", {}, ...lines));
}

function drawBar(share, className) {
  return make("div", { className }, make("div", { style: `width: ${100 * (share || 0)}%` }));
}

function drawTimeline({ sequence, start, takes, pace, events }, steps) {
  const duration = steps > 1 ? `: it takes ${takes} (${pace})` : "";
  const heading = make("p", {}, "Sequence ", make("b", {}, make("bdi", {}, sequence)), `, from ${start}${duration}`);
  return make("div", { className: "timeline" }, heading, make("ol", {}, ...events.map(drawEvent)));
}

// A number stands for so many events that are left out.
function drawEvent(event) {
  if (typeof event === "number") {
    return make("li", { className: "skipped" }, `… ${number(event)} more …`);
  }
  const names = [
    ...event.matched.map((name) => make("mark", {}, make("bdi", {}, name))),
    ...event.others.map((name) => make("bdi", {}, name)),
    ...(event.more ? [`${number(event.more)} more`] : []),
  ];
  const className = event.matched.length ? "matched" : "";
  return make("li", { className }, ...joined(names, " + "), make("small", {}, event.when));
}
