// What mutation alone would do, and how well that explains the cohort; and score-eval's curves.

// COSMIC's colours. Each block also has its name, so none relies on colour.
const BLOCK_COLOURS = {
  "C>A": "#03BCEE",
  "C>G": "#010101",
  "C>T": "#E32926",
  "T>A": "#CAC9C9",
  "T>C": "#A1CE63",
  "T>G": "#EBC6C4",
};
const BOX_COLOURS = { missense: BLUE, nonsense: VERMILION, silent: GREEN };
const MOST_BURDEN_TYPES = 40;

function profileFigure() {
  const blockOf = (row) => row.channel.slice(2, 5);
  const rows = rowsOf("profile").toSorted((a, b) =>
    collator.compare(blockOf(a) + a.channel, blockOf(b) + b.channel),
  );
  if (!rows.length) return null;
  const rate = (row) => 1e6 * row.rate;
  const describe = (row) => [
    row.channel,
    `${figures(rate(row))} per million sites and patient`,
    `${count(row.count)} seen at ${count(row.sites)} sites`,
  ];
  const outline = (row) => [rows.indexOf(row) - 0.38, 0, rows.indexOf(row) + 0.38, rate(row)];
  const isWide = pageWidth() >= A4_WIDTH;
  const names = ({ x, top, base }) => [
    Object.entries(BLOCK_COLOURS).map(([name, fill], at) => [
      path([rectangle(x(16 * at - 0.4), top - 8, x(16 * at + 15.4), top - 3)], { fill }),
      label(x(16 * at + 7.5), top - 12, name, "middle"),
    ]),
    isWide &&
      svg(
        "g",
        { "font-family": "monospace", "font-size": Math.min(pageWidth() / 100, 10) },
        rows.map(({ channel }, at) =>
          turnedLabel(x(at) + 3, base + 4, channel[0] + channel[2] + channel[6], "end"),
        ),
      ),
  ];
  const drawing = plot({
    x: namedAxis(rows, { ticks: () => [] }),
    y: axis("linear", "Per million sites and patient", [0, ...rows.map(rate)], { from: 0 }),
    layers: [
      [...Map.groupBy(rows, blockOf)].map(([name, own]) =>
        bars(own, outline, { fill: BLOCK_COLOURS[name] }, describe),
      ),
      names,
    ],
    width: pageWidth(),
    height: 170,
    top: 26,
    below: 4,
  });
  const caption =
    `The rate of each substitution between each pair of neighbours, from ${several(total(pluck(rows, "count")), "substitution")}. ` +
    "Recurrent changes may be selected, and are left out. With few mutations, the rates lean on the pan-cancer shape.";
  return figure("profile", drawing, "Mutational profile", caption);
}

function quantileFigure() {
  const rows = rowsOf("quantiles");
  if (!rows.length) return null;
  const reach = largest(pluck(rows, "expected"), 1) + 0.3;
  const top = clamp(largest(pluck(rows, "observed")), reach, 3 * reach);
  const series = [
    { name: "non_silent", text: "non-silent", colour: VERMILION, size: 2.5 },
    { name: "silent", text: "silent", colour: BLUE, shape: "square", size: 2.5 },
  ];
  const at = (row) => [row.expected, row.observed];
  const layers = series.flatMap((look) => {
    const own = rows.filter((row) => row.series === look.name);
    return [
      dots(
        own.filter((row) => row.observed <= top),
        at,
        look,
      ),
      dots(
        own.filter((row) => row.observed > top),
        at,
        { ...look, shape: "triangle" },
      ),
    ];
  });
  const drawing = plot({
    x: axis("linear", "Expected −log10 p", [], { from: 0, to: reach }),
    y: axis("linear", "Observed −log10 p", [], { from: 0, to: top }),
    layers: [
      curve(
        [
          [0, 0],
          [reach, reach],
        ],
        INK,
        null,
        1,
      ),
      layers,
    ],
    keys: [...series, { text: "chance alone", colour: INK, dashes: null }],
  });
  const caption =
    "P-values among all possible substitutions; triangles are off the scale. Silent changes should stay on or below the line. " +
    "Non-silent ones above it are the signal. If silent ones rise too, suspect germline variants or artefacts.";
  return figure("qq", drawing, "Is the background right?", caption);
}

function recurrenceFigure() {
  const rows = rowsOf("recurrence").filter(
    (row) => row.role === "all" && row.consequence in BOX_COLOURS && row.p5 > 0,
  );
  if (!rows.length) return null;
  const [bins, kinds] = [distinct(pluck(rows, "bin")).sort(), distinct(pluck(rows, "consequence"))];
  const step = 0.8 / kinds.length;
  const x = (row, side = 0) =>
    bins.indexOf(row.bin) + step * (kinds.indexOf(row.consequence) - (kinds.length - 1) / 2 + 0.42 * side);
  const describe = (row) => [
    `${row.consequence}, in ${row.bin} patients`,
    `Median mutability ${figures(row.median)}`,
  ];
  const layers = [...Map.groupBy(rows, (row) => row.consequence)].map(([kind, own]) => [
    spans(own, (row) => [x(row), row.p5, x(row), row.p95], stroke(BOX_COLOURS[kind]), describe),
    bars(own, (row) => [x(row, -1), row.q1, x(row, 1), row.q3], { fill: BOX_COLOURS[kind] }),
    spans(own, (row) => [x(row, -1), row.median, x(row, 1), row.median], stroke(INK, 1.5)),
  ]);
  const drawing = plot({
    x: namedAxis(bins, { title: "Patients with the change" }),
    y: axis("log", "Mutability", [...pluck(rows, "p5"), ...pluck(rows, "p95")]),
    layers,
    keys: kinds.map((text) => ({ text, colour: BOX_COLOURS[text], shape: "square" })),
  });
  const caption =
    "Passengers recur where mutability is high. If missense and nonsense changes of 3 or more patients are less mutable " +
    "than silent ones, selection put them there. Boxes hold half of the changes, and whiskers 90%.";
  return figure("recurrence", drawing, "Mutability by recurrence", caption);
}

function burdenFigure() {
  const kept = (TABLES.samples?.rows ?? []).filter(
    (row) => !row.left_out && [POOLED, row.cancer_type].includes(chosenGroup()),
  );
  if (kept.length < 2) return null;
  const types = [...Map.groupBy(kept, (row) => row.cancer_type || "No type")].map(([name, own]) => {
    const rows = mostFirst(own, (row) => -row.snvs);
    return { name, rows, median: quantile(pluck(rows, "snvs"), 0.5) };
  });
  const room = Math.min(MOST_BURDEN_TYPES, Math.floor(pageWidth() / 16));
  const shown = mostFirst(
    mostFirst(types, ({ rows }) => rows.length).slice(0, room),
    ({ median }) => -median,
  );
  const points = shown.flatMap(({ rows }, at) =>
    rows.map((row, rank) => ({ row, x: at + 0.8 * ((rank + 0.5) / rows.length - 0.5) })),
  );
  const looks = [
    { text: "sample", colour: BLUE, size: 1.5 },
    { text: "hypermutated", colour: VERMILION, shape: "triangle", size: 2 },
  ];
  const describe = ({ row }) => [row.sample, row.cancer_type, several(row.snvs, "coding SNV")];
  const drawing = plot({
    x: namedAxis(pluck(shown, "name")),
    y: axis("signedLog", "Coding SNVs", [0, 5, ...pluck(kept, "snvs")], { from: -0.2 }),
    layers: [
      looks.map((look, isHigh) =>
        dots(
          points.filter(({ row }) => row.hypermutated === isHigh),
          ({ row, x }) => [x, row.snvs],
          look,
          describe,
        ),
      ),
      spans(shown, ({ median }, at) => [at - 0.4, median, at + 0.4, median], stroke(INK)),
    ],
    keys: [...looks, { text: "median", colour: INK, dashes: null }],
    width: shown.length > 8 ? pageWidth() : halfWidth(),
  });
  const caption =
    shown.length < types.length ? `Only the ${shown.length} largest cancer types are drawn.` : "";
  return figure("burden", drawing, "Mutation burden", caption);
}

function accuracyFigure(subset, isRoc) {
  const metrics = TABLES.metrics.where("subset", subset);
  const curves = Map.groupBy(TABLES.curves.where("subset", subset), (row) => row.score);
  const scores = metrics
    .filter(({ score }) => curves.has(score))
    .map((row, at) => ({ row, colour: PALETTE[at % PALETTE.length] }));
  const steps = (rows) =>
    rows.flatMap((row, at) =>
      at && row.precision !== null
        ? [rows[at - 1], row].map(({ sensitivity }) => [sensitivity, row.precision])
        : [],
    );
  const points = (rows) => (isRoc ? rows.map((row) => [row.fpr, row.sensitivity]) : steps(rows));
  const [drivers, passengers] = ["drivers", "passengers"].map((key) => largest(pluck(metrics, key)));
  const byChance = isRoc
    ? [
        [0, 0],
        [1, 1],
      ]
    : [0, 1].map((recall) => [recall, drivers / (drivers + passengers)]);
  const drawing = plot({
    x: axis("linear", isRoc ? "False positive rate" : "Recall", [], { from: 0, to: 1 }),
    y: axis("linear", isRoc ? "Sensitivity" : "Precision", [], { from: 0, to: 1 }),
    layers: [
      curve(byChance, GREY, "2 4", 1),
      scores.map(({ row, colour }) => curve(points(curves.get(row.score)), colour)),
    ],
    keys: scores.map(({ row, colour }) => ({
      text: `${row.score} ${row[isRoc ? "auroc" : "aupr"]?.toFixed(3) ?? ""}`,
      colour,
      dashes: null,
    })),
  });
  const caption = `${several(drivers, "driver")} against ${several(passengers, "passenger")}. The legend gives each area.`;
  return figure(
    `${isRoc ? "roc" : "precision_recall"}_${subset}`,
    drawing,
    `${isRoc ? "ROC" : "Precision and recall"}: ${words(subset)}`,
    caption,
  );
}

part("background-figures", ["group", "width"], (place) =>
  show(place, gallery(profileFigure(), quantileFigure(), recurrenceFigure(), burdenFigure())),
);
part("evaluation-figures", ["width"], (place) =>
  show(
    place,
    gallery(
      TABLES.curves.columns.subset.labels.map((subset) =>
        [true, false].map((isRoc) => accuracyFigure(subset, isRoc)),
      ),
    ),
  ),
);
