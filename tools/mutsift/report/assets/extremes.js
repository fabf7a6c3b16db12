// The tail of the drivers' frequencies.

const MODELS = {
  gev: { text: "GEV", colour: BLUE, dashes: null },
  gev_bayes: { text: "GEV, posterior mean", colour: SKY, dashes: null },
  gpd: { text: "generalised Pareto", colour: VERMILION, dashes: "6 3" },
  pareto: { text: "Pareto", colour: GREEN, dashes: "2 3" },
};
const MOST_SITES_DRAWN = 15;
const MOST_TAILS_DRAWN = 30;
const NORMAL_95 = 1.96;
const FREQUENCY = "Share of patients (MFaT)";

const siteName = (row) => (row.gene ? `${row.gene} ${row.mutation}` : `site ${row.site}`);

function tailVerdict() {
  const [tail] = rowsOf("groups");
  if (!tail) return "";
  if (tail.tail_index === null)
    return `There is no tail index for ${groupName()}: ${tail.note}. That says nothing against its drivers.`;
  const sites = rowsOf("selection");
  const genes = tail.genes ?? distinct(pluck(sites, "gene").filter(Boolean)).length;
  const basis = `${several(tail.sites, "recurrent site")}${genes ? ` in ${several(genes, DATA.tail.drivers ? "listed gene" : "driver gene")}` : ""}`;
  const leader = sites.length
    ? `, such as ${siteName(sites[0])} in ${percent(sites[0].mfat)} of patients,`
    : "";
  const meaning =
    tail.tail === "heavy"
      ? `a heavy tail, in which a few sites${leader} are far commoner than the rest`
      : "no clear sign that a few sites are far commoner than the rest";
  const { top, top_per_type: topOfType } = DATA.tail;
  const other =
    chosenGroup() !== POOLED && top !== topOfType
      ? `a cancer type is fitted on up to ${topOfType} of its commonest sites and a whole cohort on up to ${top}, so ${chosenGroup()} run alone can give another index.`
      : "other genes, or more of their sites, give another index.";
  return (
    `The tail index of ${groupName()} is ${tail.tail_index.toFixed(2)} (standard error ${tail.tail_index_error?.toFixed(2) ?? "unknown"}), ` +
    `from ${basis}: ${meaning}. It describes how unevenly those sites are hit, and calls no driver; ${other}`
  );
}

function densityFigure() {
  const series = Map.groupBy(
    rowsOf("density").filter((row) => row.density > 0),
    (row) => row.series,
  );
  const observed = series.get("observed");
  if (!observed) return null;
  const heights = pluck(observed, "density");
  const y = axis("log", "Density", [smallest(heights) / 4, largest(heights) * 3]);
  const models = Object.keys(MODELS).filter((name) => series.has(name));
  const within = (name) => series.get(name).filter(({ density }) => density > y.from && density < y.to);
  const drawing = plot({
    x: axis("log", FREQUENCY, [...pluck(observed, "mfat"), ...pluck(observed, "mfat_end")], {
      write: percent,
    }),
    y,
    layers: [
      bars(observed, (row) => [row.mfat, y.from, row.mfat_end, row.density], { fill: PALE }),
      models.map((name) =>
        curve(
          within(name).map((row) => [row.mfat, row.density]),
          MODELS[name].colour,
          MODELS[name].dashes,
        ),
      ),
    ],
    keys: [{ text: "observed", colour: PALE, shape: "square" }, ...models.map((name) => MODELS[name])],
  });
  return figure(
    "tail_density",
    drawing,
    "Frequencies of driver sites",
    "Bars are the cohort, and lines the fitted models.",
  );
}

function fitFigure() {
  const rows = rowsOf("qq").filter((row) => ["gev", "gpd"].includes(row.model) && row.expected_mfat > 0);
  if (!rows.length) return null;
  const [x, y] = ["Expected", "Observed"].map((word) =>
    axis("log", `${word} share of patients`, [...pluck(rows, "mfat"), ...pluck(rows, "expected_mfat")], {
      write: percent,
    }),
  );
  const looks = distinct(pluck(rows, "model")).map((model, at) => ({
    model,
    text: MODELS[model].text,
    colour: MODELS[model].colour,
    shape: at ? "triangle" : "circle",
    size: 2.4,
  }));
  const layers = looks.map((look) =>
    dots(
      rows.filter(({ model }) => model === look.model),
      (row) => [row.expected_mfat, row.mfat],
      look,
    ),
  );
  const drawing = plot({
    x,
    y,
    layers: [
      curve(
        [
          [x.from, x.from],
          [x.to, x.to],
        ],
        GREY,
        null,
        1,
      ),
      layers,
    ],
    keys: looks,
  });
  return figure("tail_qq", drawing, "Fit of the models", "The closer to the line, the better a model fits.");
}

function frechetFigure() {
  const rows = rowsOf("frechet");
  if (!rows.length) return null;
  const [{ slope, intercept, r_squared }] = rows;
  const line = [rows[0], rows.at(-1)].map(({ log_mfat }) => [log_mfat, intercept + slope * log_mfat]);
  const drawing = plot({
    x: axis("linear", "ln MFaT", pluck(rows, "log_mfat")),
    y: axis("linear", "−ln(−ln F)", [...pluck(rows, "reduced"), ...pluck(line, 1)]),
    layers: [
      curve(line, INK, null, 1),
      dots(rows, (row) => [row.log_mfat, row.reduced], { colour: BLUE, size: 2.4 }),
    ],
  });
  return figure(
    "tail_frechet",
    drawing,
    "Fréchet plot",
    `A straight line means a heavy, power-law tail. R² is ${r_squared?.toFixed(3) ?? "unknown"}.`,
  );
}

function coefficientFigure() {
  const rows = mostFirst(
    rowsOf("selection").filter((row) => row.eap !== null),
    (row) => row.eap,
  ).slice(0, MOST_SITES_DRAWN);
  if (!rows.length) return null;
  const sites = rows.map((row) => ({
    name: siteName(row),
    value: row.eap,
    low: row.credible_lower,
    high: row.credible_upper,
    lines: [`${percent(row.eap)} (${percent(row.credible_lower)} to ${percent(row.credible_upper)})`],
  }));
  const drawing = forest(
    sites,
    axis("linear", "Selection coefficient", [0, ...boundsOf(sites)], { from: 0, write: percent }),
  );
  return figure(
    "tail_coefficients",
    drawing,
    "The highest selection coefficients",
    "Each site's share of patients under the fitted tail, with its 95% credible interval.",
  );
}

function tailsByType() {
  const fitted = (TABLES.groups?.rows ?? []).filter(
    (row) => row.tail_index !== null && row.tail_index_error !== null,
  );
  if (chosenGroup() !== POOLED || fitted.length < 3) return null;
  const shown = mostFirst(fitted, (row) => row.sites).slice(0, MOST_TAILS_DRAWN);
  const rows = mostFirst(shown, (row) => row.tail_index).map(
    ({ group, tail_index: value, tail_index_error: error, sites }) => ({
      name: group,
      value,
      low: value - NORMAL_95 * error,
      high: value + NORMAL_95 * error,
      colour: group === POOLED ? INK : BLUE,
      lines: [`${value.toFixed(2)}, standard error ${error.toFixed(2)}`, several(sites, "site")],
    }),
  );
  const some =
    shown.length < fitted.length
      ? ` The ${shown.length} of ${count(fitted.length)} groups with the most sites.`
      : "";
  const drawing = forest(rows, axis("linear", "Tail index", [0, ...boundsOf(rows)]), { neutral: 0 });
  return figure(
    "tail_types",
    drawing,
    "Tail index by cancer type",
    `With 95% intervals. Above 0, the tail is heavy.${some}`,
  );
}

part("tail-figures", ["group", "width"], (place) =>
  show(place, verdict(tailVerdict()), gallery(densityFigure(), coefficientFigure())),
);
part("tail-details", ["group", "width"], (place) =>
  show(place, gallery(fitFigure(), frechetFigure(), tailsByType())),
);

listing("sites", {
  title: "fitted sites",
  columns: [GENE, CHANGE, OBSERVED, SHARE, COEFFICIENT, PLACE],
  rows: () => rowsOf("selection"),
  hint: "Search genes or changes",
  pageSize: 8,
});

listing("parameters", {
  title: "fitted parameters",
  columns: [
    column("model", "Model", "words", "The distribution.", {
      write: (model) => MODELS[model]?.text ?? model,
    }),
    column("method", "Method", "words", "How it was fitted."),
    column("parameter", "Parameter", "words", "The generalised Pareto's shape is the tail index."),
    column("estimate", "Estimate", "number", "With its 95% interval, if it has one.", {
      bounds: ["lower", "upper"],
    }),
    column("standard_error", "Standard error", "number", "Of the estimate."),
    column(
      "interval",
      "Bootstrap interval",
      "words",
      "The kind of interval, where the sites were resampled.",
    ),
  ],
  rows: () =>
    [...rowsOf("fit"), ...rowsOf("intervals")].map((row) => {
      const keys = [
        "group",
        "model",
        "method",
        "parameter",
        "estimate",
        "lower",
        "upper",
        "standard_error",
        "interval",
      ];
      return Object.fromEntries(keys.map((key) => [key, row[key] ?? null]));
    }),
  pageSize: 10,
});
