"use strict";

// The card beside the atlas: the chosen cells' dots and their profile.

const atlas = JSON.parse(document.querySelector("#atlas-data").textContent);
const card = document.querySelector(".card");
const testMenu = card.querySelector("select");
const PLOT = { width: 340, height: 190, left: 52, right: 332, top: 8, bottom: 152 };

function unpack(text, count) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return bytes.length === count ? bytes : new Uint16Array(bytes.buffer);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function fillMenu(menu, choices, chosen) {
  menu.replaceChildren();
  for (const { group, label, value } of choices) {
    if (menu.lastChild?.label !== group) menu.append(element("optgroup", { label: group }));
    menu.lastChild.append(new Option(label, value));
  }
  menu.value = chosen;
}

/** Without a test asked for, the best one of the first analysis. */
function showCard(tube, subset, asked) {
  card.classList.toggle("empty", !subset);
  if (!subset) return;
  card.querySelector("h4").textContent = subset.label;
  card.querySelector(".about").textContent = subset.about;
  card.querySelector(".profile").replaceChildren(...tube.markers.map((marker) => markerBar(marker, subset.profile[marker.column])));

  const tests = atlas.questions.flatMap((question) =>
    question.tests.filter(({ cells }) => cells === subset.tested_as).map((test) => ({ question, ...test })),
  );
  const test = tests.find(({ key }) => key === asked) ?? tests[0];
  card.querySelector(".tested").hidden = !test;
  if (!test) return;
  fillMenu(testMenu, tests.map(({ question, label, key }) => ({ group: question.title, label, value: key })), test.key);
  card.querySelector(".dots").replaceChildren(drawDots(test.question, test));
  card.querySelector(".says").textContent = test.says;
  card.querySelector(".warning").textContent = test.question.warning;
}

function markerBar({ name, low, high, usual }, median) {
  const share = (value) => `${100 * Math.min(Math.max((value - low) / (high - low), 0), 1)}%`;
  const bar = element("span", { className: "level", style: `--level: ${share(median)}; --usual: ${share(usual)}` });
  return element("li", { title: `${name}: ${median}, and ${usual} in all cells` }, element("span", {}, name), bar);
}

/** Round numbers from `low` to `high`. */
function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = [1, 2, 5, 10].map((size) => size * power).find((size) => (high - low) / size <= 5);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

function scale([low, high], from, to) {
  return (value) => from + ((to - from) * (value - low)) / (high - low);
}

function drawDots(question, test) {
  const { left, right, top, bottom } = PLOT;
  const [low, high] = test.span;
  const values = Array.from(unpack(test.values, question.samples.length), (code) =>
    code ? low + ((high - low) * (code - 1)) / 65534 : null,
  );
  const x = scale(question.span, left, right);
  const y = scale(test.span, bottom - 5, top);
  const text = (words, attributes) => shape("text", { "text-anchor": "middle", ...attributes }, words);
  const isKnown = (sample) => values[sample] !== null;
  const along = question.groups?.map((name, at) => [at, name]) ?? ticks(...question.span).map((at) => [at, at]);
  const radius = Math.min(3.6, Math.max(1.5, 24 / Math.sqrt(values.length)));

  const axes = [
    shape("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
    ...ticks(low, high).map((at) => text(at, { x: left - 5, y: y(at) + 4, "text-anchor": "end" })),
    ...along.map(([at, name]) => text(name, { x: x(at), y: bottom + 15 })),
    text(question.outcome, { x: (left + right) / 2, y: bottom + 32 }),
    text(test.unit, { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }),
  ];
  const lines = question.joined.map((own) =>
    shape("polyline", { points: own.filter(isKnown).map((at) => [x(question.places[at]), y(values[at])]).join(" ") }),
  );
  const dots = [...values.keys()].filter(isKnown).map((at) => {
    const name = shape("title", {}, `${question.samples[at]}: ${Number(values[at].toPrecision(3))}`);
    return shape("circle", { cx: x(question.places[at]), cy: y(values[at]), r: radius, fill: question.colours[at] }, name);
  });
  const medians = test.medians.map(([at, median]) =>
    shape("path", { class: "median", d: `M${x(at - 0.3)} ${y(median)}H${x(at + 0.3)}` }),
  );
  const frame = { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${test.label}, by sample` };
  return shape("svg", frame, ...axes, ...lines, ...dots, ...medians);
}
