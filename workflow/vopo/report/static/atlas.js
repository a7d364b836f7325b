"use strict";

const explorer = document.querySelector(".explorer");
const canvas = explorer.querySelector("canvas");
const tubeMenu = explorer.querySelector("select.tube");
const layerMenu = explorer.querySelector("select.layer");
const key = explorer.querySelector(".key");
const pointed = explorer.querySelector("output");
const MARGIN = 0.02;
const FADED = "#e6e9ed";
const OUTLINE = "#59636f";
const NO_VALUE = "#a9b2bd";
const [TYPES, POPULATIONS] = [0, 1];

const pageDate = document.querySelector(".dated time").dateTime;

/** All that the explorer shows. `chosen` is a layer and a code in it, and `test` a key among the tests. */
let view = { made: pageDate, tube: 0, layer: TYPES, chosen: null, test: null };

for (const tube of atlas.tubes) {
  tube.places = Float32Array.from(unpack(tube.places, 2 * tube.cells), (at) => inset(at / 65535));
  for (const layer of tube.layers) layer.codes = unpack(layer.codes, tube.cells);
}

/** Every control is set from the view, which the browser keeps with the page's place in its history. */
function show(changes) {
  view = { ...view, ...changes };
  const tube = atlas.tubes[view.tube];
  const layer = tube.layers[view.layer];
  const chosen = view.chosen && cellsOf(tube, ...view.chosen);
  tubeMenu.value = view.tube;
  fillMenu(layerMenu, tube.layers.map(({ group, label }, at) => ({ group, label, value: at })), view.layer);
  explorer.querySelector(".all").disabled = !chosen;
  showKey(layer, chosen);
  paint(tube, layer, chosen);
  showCard(tube, tube.subsets[view.chosen?.[0]]?.[view.chosen[1] - 1], view.test);
  const name = view.chosen && nameOf(tube.layers[view.chosen[0]], view.chosen[1]);
  pointed.value = pointed.defaultValue = chosen
    ? `${name}: ${chosen.length.toLocaleString("en")} of these ${tube.cells.toLocaleString("en")} cells`
    : "Point at a cell for its name, or click it.";
  canvas.ariaLabel = `The atlas, coloured by ${layer.label}`;
}

function change(changes) {
  show(changes);
  history.replaceState(view, "");
}

function cellsOf(tube, layer, code) {
  const { codes } = tube.layers[layer];
  return [...codes.keys()].filter((cell) => codes[cell] === code);
}

function nameOf(layer, code) {
  return code ? layer.levels[code - 1] : layer.missing;
}

// The map

function inset(share) {
  return MARGIN + (1 - 2 * MARGIN) * share;
}

function paint(tube, layer, chosen) {
  const context = canvas.getContext("2d");
  const side = canvas.width;
  const colours = [NO_VALUE, ...(layer.colours ?? atlas.scales[layer.scale])];
  const radiusFor = (count) => Math.min(side / 170, (0.42 * side) / Math.sqrt(count));
  const dot = (cell, colour, radius) => {
    context.fillStyle = colour;
    context.beginPath();
    context.arc(tube.places[2 * cell] * side, tube.places[2 * cell + 1] * side, radius, 0, 2 * Math.PI);
    context.fill();
  };
  const every = [...layer.codes.keys()];
  const shown = chosen ?? every;
  context.clearRect(0, 0, side, side);
  if (chosen) for (const cell of every) dot(cell, FADED, radiusFor(tube.cells));
  // a few cells are drawn larger, and those without a value go beneath the rest
  const radius = radiusFor(Math.min(tube.cells, 20 * shown.length));
  // an outline, since a pale colour hardly shows against the faded cells
  if (chosen) for (const cell of shown) dot(cell, OUTLINE, radius + 1.5);
  for (const cell of shown) if (!layer.codes[cell]) dot(cell, colours[0], radius);
  for (const cell of shown) if (layer.codes[cell]) dot(cell, colours[layer.codes[cell]], radius);
  if (!chosen && view.layer === TYPES) numberTypes(tube, context, side);
}

function numberTypes(tube, context, side) {
  Object.assign(context, { font: `600 ${side / 42}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  for (const [number, place] of Object.entries(tube.badges)) {
    const [x, y] = place.map((share) => inset(share) * side);
    const [width, height] = [context.measureText(number).width + side / 100, side / 34];
    context.fillStyle = "#ffffffd9";
    context.fillRect(x - width / 2, y - height / 2, width, height);
    context.fillStyle = "#1d2733";
    context.fillText(number, x, y);
  }
}

function nearestCell({ offsetX, offsetY }) {
  const { places, cells } = atlas.tubes[view.tube];
  const [x, y] = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
  let [nearest, least] = [null, 0.02];
  for (let cell = 0; cell < cells; cell++) {
    const distance = Math.hypot(places[2 * cell] - x, places[2 * cell + 1] - y);
    if (distance < least) [nearest, least] = [cell, distance];
  }
  return nearest;
}

/** The type or the population under the pointer, as a layer and a code. */
function subsetAt(event) {
  const cell = nearestCell(event);
  const level = view.layer === TYPES ? TYPES : POPULATIONS;
  return cell === null ? null : [level, atlas.tubes[view.tube].layers[level].codes[cell]];
}

// The key

function showKey(layer, chosen) {
  const focused = [...key.querySelectorAll("button")].indexOf(document.activeElement);
  const entries = layer.levels?.map((_, at) => keyButton(layer, at + 1, layer.colours[at])) ?? colourBar(layer);
  if (layer.codes.includes(0)) entries.push(keyButton(layer, 0, NO_VALUE));
  if (chosen) entries.unshift(element("p", { className: "faded" }, swatch(FADED), "Not chosen"));
  key.replaceChildren(...entries, element("p", { className: "aside" }, layer.note));
  key.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  const pressed = key.querySelector("[aria-pressed=true]");
  if (pressed && focused < 0) key.scrollTop = pressed.offsetTop - key.clientHeight / 2;
}

function swatch(colour) {
  return element("i", { style: `background: ${colour}` });
}

function keyButton(layer, code, colour) {
  const isChosen = String(view.chosen) === String([view.layer, code]);
  const button = element("button", { type: "button", ariaPressed: isChosen }, swatch(colour), nameOf(layer, code));
  button.addEventListener("click", () => change({ chosen: isChosen ? null : [view.layer, code], test: null }));
  return button;
}

function colourBar({ scale, ends, unit }) {
  const bar = element("div", { className: "bar", style: `background: linear-gradient(to right, ${atlas.scales[scale]})` });
  const numbers = element("p", { className: "ends" }, ...ends.map((end) => element("span", {}, end)));
  return [element("p", { className: "unit" }, unit), bar, numbers];
}

// Findings and rows elsewhere on the page

function pick({ dataset }) {
  for (const [tube, { subsets }] of atlas.tubes.entries()) {
    for (const [level, ofLevel] of subsets.entries()) {
      const code = 1 + ofLevel.findIndex(({ id }) => id === dataset.cells);
      if (!code) continue;
      const keepsColouring = tube === view.tube && view.layer > POPULATIONS;
      location.hash = explorer.id;
      explorer.scrollIntoView();
      change({ tube, layer: keepsColouring ? view.layer : level, chosen: [level, code], test: dataset.test ?? null });
      canvas.focus({ preventScroll: true });
    }
  }
}

let cameFrom = null;
document.addEventListener("click", (event) => {
  const picked = event.target.closest("[data-cells]");
  if (!picked || String(getSelection())) return;
  event.preventDefault();
  cameFrom = picked;
  explorer.querySelector(".back").hidden = false;
  pick(picked);
});
explorer.querySelector(".back").addEventListener("click", () => {
  cameFrom.scrollIntoView({ block: "center" });
  (cameFrom.querySelector("a") ?? cameFrom).focus({ preventScroll: true });
});

explorer.querySelector(".all").addEventListener("click", () => change({ chosen: null, test: null }));
tubeMenu.addEventListener("change", () => change({ tube: Number(tubeMenu.value), layer: TYPES, chosen: null, test: null }));
layerMenu.addEventListener("change", () => change({ layer: Number(layerMenu.value) }));
testMenu.addEventListener("change", () => change({ test: testMenu.value }));
canvas.addEventListener("click", (event) => change({ chosen: subsetAt(event), test: null }));
canvas.addEventListener("pointerleave", () => (pointed.value = pointed.defaultValue));
canvas.addEventListener("pointermove", (event) => {
  const [level, code] = subsetAt(event) ?? [];
  pointed.value = code ? nameOf(atlas.tubes[view.tube].layers[level], code) : pointed.defaultValue;
});
// A link within the page makes a place in the history that has no view yet.
addEventListener("hashchange", () => history.replaceState(view, ""));
// A view that was kept for an earlier run's page may name cells that this one lacks.
addEventListener("pageshow", () => show(history.state?.made === view.made ? history.state : {}));
