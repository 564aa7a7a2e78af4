// The page's content, and the helpers that put it into the document as text.

const find = (selector) => document.querySelector(selector);
const content = JSON.parse(find("#content").textContent);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 6 });
const spelt = (element) => content.elements[element].join(" + ");
const plain = (text) => text.toLowerCase().replace(/\s*(->|→)\s*/g, " → ").replace(/\s+/g, " ").trim();

const rows = content.patterns.map((elements, place) => ({
  place,
  elements,
  text: plain(elements.map(spelt).join(" → ")),
  details: content.details?.[place],
}));

// A new node. Children that are strings become text, never markup.
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function joined(nodes, separator) {
  return nodes.flatMap((node, place) => (place ? [separator, node] : [node]));
}

function drawElement(element) {
  const names = content.elements[element].map((name) => make("bdi", {}, name));
  return make("span", { className: "element" }, ...joined(names, " + "));
}
