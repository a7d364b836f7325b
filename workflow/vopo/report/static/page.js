"use strict";

const natural = new Intl.Collator(undefined, { numeric: true });

function on(selector, event, handle) {
  for (const target of document.querySelectorAll(selector)) target.addEventListener(event, (fired) => handle(target, fired));
}

// Tables

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const numeric = header.classList.contains("number");
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const keyed = [...body.rows].map((row) => {
    const text = row.cells[header.cellIndex].textContent;
    return [numeric ? Number(text.replaceAll(",", "")) : text, row];
  });
  // missing numbers go last, whichever way the rest run
  const compare = numeric
    ? (a, b) => isNaN(a) - isNaN(b) || sign * (a - b)
    : (a, b) => sign * natural.compare(a, b);
  body.append(...keyed.sort(([a], [b]) => compare(a, b)).map(([, row]) => row));
}

function filterBy(input) {
  const box = input.closest(".table");
  const words = input.value.toLowerCase().split(/\s+/);
  const rows = [...box.querySelectorAll("tbody tr, .why")];
  const matching = rows.filter((row) => {
    const parts = row.cells ?? [row.querySelector("summary")];
    const text = [...parts].map((part) => part.textContent).join(" ").toLowerCase();
    return !row.classList.toggle("unmatched", !words.every((word) => text.includes(word)));
  });
  box.querySelector("output").value = `${matching.length} of ${rows.length}`;
}

on(".table th", "click", sortBy);
on(".table input", "input", filterBy);

// Enlarged figures

const viewer = document.querySelector("dialog");
const stage = viewer.querySelector(".stage");
const zoomer = viewer.querySelector(".zoomer");

function enlarge(button) {
  const image = button.querySelector("img");
  Object.assign(stage.querySelector("img"), { src: image.src, alt: image.alt });
  stage.style.setProperty("--width", `${1.6 * image.getAttribute("width")}px`);
  viewer.querySelector("figcaption").replaceWith(button.closest("figure").querySelector("figcaption").cloneNode(true));
  viewer.showModal();
  zoom(false);
}

/** Towards the place that was clicked, given as shares of the stage's width and height. */
function zoom(closer, across = 0, down = 0) {
  stage.classList.toggle("closer", closer);
  zoomer.textContent = closer ? "Fit to window" : "Zoom in";
  stage.scrollTo(across * (stage.scrollWidth - stage.clientWidth), down * (stage.scrollHeight - stage.clientHeight));
}

on(".zoom", "click", enlarge);
on(".zoomer", "click", () => zoom(!stage.classList.contains("closer")));
on(".stage img", "click", (image, { offsetX, offsetY }) => {
  zoom(!stage.classList.contains("closer"), offsetX / image.clientWidth, offsetY / image.clientHeight);
});
viewer.addEventListener("click", ({ target }) => {
  if (target === viewer || target.closest("a")) viewer.close();
});

// The bar

const bar = document.querySelector("nav");
const stops = [...bar.querySelectorAll("a")].map((link) => [link, document.getElementById(link.hash.slice(1))]);
let marked = null;

/** The reader is in the last section that begins near the top of the window, or at the page's end. */
function markPlace() {
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  const begun = stops.filter(([, section]) => atEnd || (scrollY > 0 && section.getBoundingClientRect().top < 150));
  const [current] = begun.at(-1) ?? stops[0];
  if (current === marked) return;
  marked = current;
  const group = current.closest(".chapter") ?? current;
  for (const [link] of stops) link.ariaCurrent = link === current || link === group.firstElementChild ? "location" : null;
  bar.scrollLeft = group.offsetLeft - Math.max(bar.clientWidth - group.offsetWidth, 0) / 2;
}

for (const event of ["scroll", "resize", "pageshow"]) addEventListener(event, markPlace);

// On paper nothing is folded. The style sheet sees to that where the browser lets it.

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open], [name])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});
