"use strict";
// Elements are built from nodes and never from markup, so that users' names stay text.

function filled(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(place, ...children) {
  place.replaceChildren();
  filled(place, {}, children);
}

const byId = (id) => document.getElementById(id);
const note = (...text) => html("p", { class: "note" }, text);
const verdict = (...text) => html("p", { class: "verdict" }, text);

const largest = (values, floor = -Infinity) => values.reduce((a, b) => (b > a ? b : a), floor);
const smallest = (values, ceiling = Infinity) => values.reduce((a, b) => (b < a ? b : a), ceiling);
const total = (values) => values.reduce((a, b) => a + b, 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const distinct = (values) => [...new Set(values)];
const pluck = (rows, key) => rows.map((row) => row[key]);
const mostFirst = (rows, measure) => [...rows].sort((a, b) => measure(b) - measure(a));

/** Of numbers in ascending order. */
function quantile(sorted, share) {
  const place = share * (sorted.length - 1);
  const [low, high] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return low + (high - low) * (place % 1);
}

/** A function of one text that is worked out once for each. */
function remembered(work) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, work(key))).get(key);
}

const count = new Intl.NumberFormat("en-US").format;
const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const words = (name) => name.replaceAll("_", " ");
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function figures(number) {
  if (!Number.isFinite(number)) return number > 0 ? "∞" : "-∞";
  if (number !== 0 && Math.abs(number) < 0.001) return number.toExponential(1);
  return Math.abs(number) >= 10 ? count(Math.round(number)) : String(Number(number.toPrecision(2)));
}

const percent = (share) => `${figures(100 * share)}%`;
const chance = (value) => (value === 0 ? "<1e-300" : figures(value));

/** From a decimal logarithm, since the number itself may be too small to exist. */
function powerOfTen(logarithm) {
  if (logarithm > -3 || !Number.isFinite(logarithm)) return figures(10 ** logarithm);
  const [digits, carry] = (10 ** (logarithm - Math.floor(logarithm))).toExponential(1).split("e");
  return `${digits}e${Math.floor(logarithm) + Number(carry)}`;
}

function showTooltip(event, lines = []) {
  const tooltip = byId("tooltip");
  tooltip.textContent = lines.filter(Boolean).join("\n");
  tooltip.hidden = !tooltip.textContent;
  if (tooltip.hidden) return;
  const { offsetWidth, offsetHeight } = tooltip;
  tooltip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - offsetWidth - 20)}px`;
  // A finger hides what is below it.
  const isLow = event.pointerType === "touch" || event.clientY + offsetHeight + 24 > innerHeight;
  tooltip.style.top = `${Math.max(event.clientY + (isLow ? -offsetHeight - 14 : 16), 0)}px`;
}

/** The pointer's place in a chart, which may be drawn smaller than it is. */
function pointerIn(event) {
  const toChart = event.currentTarget.getScreenCTM().inverse();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toChart);
  return [x, y];
}

/** Gives a chart a tooltip. After a touch it stays, until the next one or a scroll. */
function explain(chart, describe) {
  const point = (event) => showTooltip(event, describe(...pointerIn(event)));
  const leave = (event) => event.pointerType === "touch" || showTooltip(event);
  return filled(chart, { onpointermove: point, onpointerdown: point, onpointerleave: leave });
}

for (const name of ["pointerdown", "scroll"]) addEventListener(name, (event) => showTooltip(event), true);
