// Charts in SVG: axes, layers of marks, a legend, and a tooltip for the nearest mark.

// Okabe and Ito's palette, which colour-blind readers can tell apart.
const [BLUE, ORANGE, GREEN, VERMILION] = ["#0072B2", "#E69F00", "#009E73", "#D55E00"];
const [SKY, PURPLE, YELLOW, GREY] = ["#56B4E9", "#CC79A7", "#F0E442", "#999999"];
const [INK, SOFT, PALE] = ["#1f2428", "#59636b", "#d5d9dc"];
const PALETTE = [BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, YELLOW, "#332288"];
const callColour = remembered((call) => getComputedStyle(document.body).getPropertyValue(`--${call}`).trim());

const FONT = { "font-family": "Helvetica, Arial, sans-serif", "font-size": 11.5 };
const LONGEST_LABEL = 26;
const POINTER_REACH = 20;
const GALLERY_GAP = 32;

const halfWidth = () => (pageWidth() < A4_WIDTH ? pageWidth() : Math.floor((pageWidth() - GALLERY_GAP) / 2));
const ruler = Object.assign(html("canvas").getContext("2d"), {
  font: `${FONT["font-size"]}px ${FONT["font-family"]}`,
});
const widthOfText = (text) => Math.ceil(ruler.measureText(text).width);
const tidy = (length) => Math.round(length * 100) / 100;

const label = (x, y, text, anchor = "start", more = {}) =>
  svg("text", { x: tidy(x), y: tidy(y), "text-anchor": anchor, ...more }, text);
const faintLabel = (x, y, text, anchor) => label(x, y, text, anchor, { fill: SOFT });
const turnedLabel = (x, y, text, anchor) =>
  label(0, 0, text, anchor, { transform: `translate(${tidy(x)} ${tidy(y)}) rotate(-90)` });

// Many marks of one look make one path, which keeps tens of thousands quick.
const path = (pieces, look) => pieces.length > 0 && svg("path", { d: pieces.join(""), ...look });
const stroke = (colour, width = 1, dashes = null) => ({
  fill: "none",
  stroke: colour,
  "stroke-width": width,
  "stroke-dasharray": dashes,
});
const segment = (x1, y1, x2, y2) => `M${tidy(x1)} ${tidy(y1)}L${tidy(x2)} ${tidy(y2)}`;
const rectangle = (x1, y1, x2, y2) => `M${tidy(x1)} ${tidy(y1)}H${tidy(x2)}V${tidy(y2)}H${tidy(x1)}Z`;
const SHAPES = {
  circle: (x, y, r) => `M${tidy(x - r)} ${tidy(y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
  square: (x, y, r) => rectangle(x - 0.9 * r, y - 0.9 * r, x + 0.9 * r, y + 0.9 * r),
  triangle: (x, y, r) =>
    `M${tidy(x)} ${tidy(y - 1.2 * r)}l${tidy(1.2 * r)} ${tidy(2.1 * r)}h${tidy(-2.4 * r)}Z`,
  diamond: (x, y, r) =>
    `M${tidy(x - 1.3 * r)} ${tidy(y)}L${tidy(x)} ${tidy(y - 1.3 * r)}L${tidy(x + 1.3 * r)} ${tidy(y)}L${tidy(x)} ${tidy(y + 1.3 * r)}Z`,
};

function marks(places, { colour, shape = "circle", size = 3, isHollow = false, more = {} }) {
  const look = isHollow ? { ...stroke(colour, 1.3), fill: "#fff" } : { fill: colour };
  return path(
    places.map(([x, y]) => SHAPES[shape](x, y, size)),
    { ...look, ...more },
  );
}

/** Keys in rows below `top`, and the height that they take. A key with `dashes` is a line. */
function legend(keys, left, top, width) {
  let [x, y] = [left, top];
  const drawn = keys.map((key) => {
    const text = shortened(key.text, 40);
    if (x > left && x + widthOfText(text) + 20 > width) [x, y] = [left, y + 17];
    const isLine = "dashes" in key;
    const sign = isLine
      ? path([segment(x, y + 9, x + 14, y + 9)], stroke(key.colour, 1.6, key.dashes))
      : marks([[x + 7, y + 9]], { ...key, size: 4.5, more: {} });
    const both = [sign, faintLabel(x + 18, y + 13, text)];
    x += widthOfText(text) + 30;
    return both;
  });
  return { drawn, height: keys.length ? y - top + 20 : 0 };
}

function chart(width, height, keys, left, ...children) {
  const below = legend(keys, width < 500 ? 4 : left, height, width);
  const whole = height + below.height;
  const frame = { width, height: whole, viewBox: `0 0 ${width} ${whole}`, role: "img", fill: INK, ...FONT };
  return svg("svg", frame, svg("rect", { width, height: whole, fill: "#fff" }), children, below.drawn);
}

/** Ticks at 1, 2 or 5 times a power of ten, about `wanted` of them. */
function evenTicks(from, to, wanted) {
  const rough = (to - from) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) =>
    Number(((first + at) * step).toPrecision(12)),
  );
}

/** Powers of ten on both sides of 0, with 2 and 5 between them if there is room. */
function roundTicks(from, to, wanted, least = Math.floor(Math.log10(from))) {
  const powers = Array.from(
    { length: Math.ceil(Math.log10(Math.max(to, -from))) - least + 1 },
    (_, at) => least + at,
  );
  const within = (factors) =>
    [
      0,
      ...powers.flatMap((power) =>
        factors.flatMap((factor) => [Number(`${factor}e${power}`), -Number(`${factor}e${power}`)]),
      ),
    ]
      .filter((tick) => tick >= from && tick <= to)
      .sort((a, b) => a - b);
  const [fine, coarse] = [within([1, 2, 5]), within([1])];
  if (fine.length < 2) return evenTicks(from, to, 3);
  const step = Math.ceil(coarse.length / (wanted + 1));
  return fine.length <= wanted + 2 || coarse.length < 2 ? fine : coarse.filter((_, at) => at % step === 0);
}

const wholeTicks = (from, to, wanted) => roundTicks(from, to, wanted, 0);
const SCALES = {
  linear: { bend: (value) => value, unbend: (value) => value, ticks: evenTicks },
  log: { bend: Math.log, unbend: Math.exp, ticks: roundTicks },
  root: {
    bend: Math.sqrt,
    unbend: (value) => value ** 2,
    ticks: (from, to) => wholeTicks(from, to, Infinity),
  },
  // Linear near 0, and logarithmic beyond.
  signedLog: { bend: Math.asinh, unbend: Math.sinh, ticks: wholeTicks },
};

/** An axis that holds these values, with a little room unless `from` or `to` is given. */
function axis(kind, title, values, settings = {}) {
  const { bend, unbend, ticks } = SCALES[kind];
  const bent = values.map(bend).filter(Number.isFinite);
  const [low, high] = bent.length ? [smallest(bent), largest(bent)] : [0, 1];
  const room = 0.05 * (high - low) || 0.5;
  const write = (tick) => (tick && Math.abs(tick) < 0.001 ? tick.toExponential() : count(tick));
  return { title, bend, ticks, write, from: unbend(low - room), to: unbend(high + room), ...settings };
}

/** An axis on which the first name is at 0, the next at 1, and so on. */
const namedAxis = (names, settings = {}) =>
  axis("linear", "", [], {
    from: -0.6,
    to: names.length - 0.4,
    ticks: () => names.map((_, at) => at),
    write: (at) => shortened(names[at], LONGEST_LABEL),
    hasNames: true,
    ...settings,
  });

const downwardAxis = (names) => namedAxis(names, { from: names.length - 0.4, to: -0.6 });

/** From values to pixels. What lies off the axis is drawn at its end. */
function scale({ from, to, bend }, start, end) {
  const [low, high] = [bend(from), bend(to)];
  return (value) => start + clamp((bend(value) - low) / (high - low), 0, 1) * (end - start);
}

/** Ticks that stay apart. */
function placedTicks(along, toPixels, length, room) {
  const ticks = [];
  for (const value of along.ticks(along.from, along.to, Math.max(length / (2 * room), 2))) {
    const tick = { value, text: along.write(value) };
    if (
      along.hasNames ||
      !ticks.length ||
      Math.abs(toPixels(value) - toPixels(ticks.at(-1).value)) > room * 0.8
    )
      ticks.push(tick);
  }
  return ticks;
}

/**
 * Each layer is a function of `{ x, y, spots }`: the two scales, and the list to which it adds
 * `[x, y, describe]` for the tooltip. `below` leaves room between the marks and the x axis' labels.
 */
function plot({
  x: across,
  y: up,
  layers,
  keys = [],
  width = halfWidth(),
  height = 250,
  top = 14,
  below = 0,
  least = 0,
}) {
  const y = scale(up, top + height, top);
  const rungs = placedTicks(up, y, height, 20);
  const left = Math.max(largest(pluck(rungs, "text").map(widthOfText), 14) + (up.title ? 28 : 12), least);
  const [right, base] = [width - 16, top + height];
  const x = scale(across, left, right);
  const steps = placedTicks(across, x, right - left, 44);
  const longest = largest(pluck(steps, "text").map(widthOfText), 0);
  const isTurned = across.hasNames && longest + 4 > (right - left) / steps.length;
  const floor = base + below + (isTurned ? longest + 10 : 22);
  const spots = [];
  const drawing = chart(
    width,
    floor + (across.title ? 18 : 0),
    keys,
    left,
    path(
      [
        segment(left, top, left, base),
        segment(left, base, right, base),
        ...rungs.map(({ value }) => segment(left - 4, y(value), left, y(value))),
        ...steps.map(({ value }) => segment(x(value), base + below, x(value), base + below + 4)),
      ],
      stroke("#8c959c"),
    ),
    rungs.map(({ value, text }) => (up.hasNames ? label : faintLabel)(left - 7, y(value) + 4, text, "end")),
    steps.map(({ value, text }) =>
      isTurned
        ? turnedLabel(x(value) + 4, base + below + 7, text, "end")
        : faintLabel(x(value), base + below + 16, text, "middle"),
    ),
    up.title && turnedLabel(12, top + height / 2, up.title, "middle"),
    across.title && label((left + right) / 2, floor + 11, across.title, "middle"),
    layers.flat(Infinity).map((layer) => layer && layer({ x, y, spots, left, right, top, base })),
  );
  return explain(drawing, (...pointer) => nearest(spots, pointer)?.[2]());
}

/** Of spots in one place, the last drawn. */
function nearest(spots, [x, y]) {
  let [best, reach] = [undefined, POINTER_REACH];
  for (const spot of spots) {
    const distance = Math.hypot(spot[0] - x, spot[1] - y);
    if (distance <= reach) [best, reach] = [spot, distance];
  }
  return best;
}

// Layers. `at` gives a row's place in the units of the axes.

const dots =
  (rows, at, look, describe) =>
  ({ x, y, spots }) => {
    const places = rows.map(at).map(([across, up]) => [x(across), y(up)]);
    if (describe) places.forEach((place, index) => spots.push([...place, () => describe(rows[index])]));
    return marks(places, look);
  };

const curve =
  (points, colour, dashes = null, width = 1.5) =>
  ({ x, y }) =>
    path(
      points.map(([across, up], at) => `${at ? "L" : "M"}${tidy(x(across))} ${tidy(y(up))}`),
      stroke(colour, width, dashes),
    );

const between =
  (piece) =>
  (rows, at, look, describe) =>
  ({ x, y, spots }) => {
    const corners = rows.map(at).map(([x1, y1, x2, y2]) => [x(x1), y(y1), x(x2), y(y2)]);
    corners.forEach(([x1, y1, x2, y2], index) => {
      if (!describe) return;
      const steps = Math.ceil(Math.hypot(x2 - x1, y2 - y1) / POINTER_REACH) || 1;
      const isUpright = Math.abs(y2 - y1) > Math.abs(x2 - x1);
      for (let step = 0; step <= steps; step += 1) {
        const [across, up] = isUpright ? [0.5, step / steps] : [step / steps, 0.5];
        spots.push([x1 + across * (x2 - x1), y1 + up * (y2 - y1), () => describe(rows[index])]);
      }
    });
    return path(
      corners.map((each) => piece(...each)),
      look,
    );
  };
const [bars, spans] = [between(rectangle), between(segment)];

/** Names over the first rows, wherever one covers neither another name nor these rows' marks. */
const captions =
  (rows, at, name, most) =>
  ({ x, y, left, right }) => {
    const spotted = rows
      .slice(0, 300)
      .map((row) => ({ row, x: x(at(row)[0]), y: y(at(row)[1]), half: 3, tall: 8 }));
    const [taken, labels] = [[...spotted], []];
    for (const spot of spotted) {
      const text = shortened(name(spot.row), LONGEST_LABEL);
      const half = widthOfText(text) / 2 + 2;
      const place = { x: clamp(spot.x, left + half, right + 14 - half), y: spot.y - 12, half, tall: 13 };
      const covers = (other) =>
        other !== spot &&
        Math.abs(other.x - place.x) < other.half + half &&
        Math.abs(other.y - place.y) < other.tall;
      if (labels.length === most || taken.some(covers)) continue;
      taken.push(place);
      labels.push(
        label(place.x, place.y + 4, text, "middle", {
          stroke: "#fff",
          "stroke-width": 2.5,
          "paint-order": "stroke",
        }),
      );
    }
    return labels;
  };

/** Estimates with their intervals. Rows have `name`, `value`, `low`, `high`, `colour` and `lines`. */
function forest(rows, across, { neutral = null, ...settings } = {}) {
  const placed = rows.map((row, at) => ({ colour: BLUE, ...row, at }));
  const describe = (row) => [row.name, ...row.lines];
  const layers = [...Map.groupBy(placed, ({ colour }) => colour)].map(([colour, own]) => [
    spans(own, ({ low, high, at }) => [low, at, high, at], stroke(colour, 1.5), describe),
    [...Map.groupBy(own, ({ value }) => value < across.from || value > across.to)].map(([isHollow, some]) =>
      dots(some, ({ value, at }) => [value, at], { colour, size: 3.5, isHollow }, describe),
    ),
  ]);
  const guide =
    neutral !== null &&
    curve(
      [
        [neutral, -1],
        [neutral, rows.length],
      ],
      GREY,
      "3 3",
      1,
    );
  return plot({
    x: across,
    y: downwardAxis(pluck(rows, "name")),
    height: 17 * rows.length + 6,
    layers: [guide, layers],
    ...settings,
  });
}

const boundsOf = (rows) => rows.flatMap(({ low, value, high }) => [low, value, high]);
