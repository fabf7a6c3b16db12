// Likeliness and entropy of the recurrently mutated codons.

const Z_SCORES = { likeliness_z: "Likeliness Z-score", entropy_z: "Entropy Z-score" };

const codonName = (row) => `${row.gene} ${row.mutation}`;
const setsOf = (row) => row.labels?.split(";") ?? [];
// `changes` lists the commonest first, as in "p.R1450*:30,p.R1450Q:1".
const isMostlyStop = (row) => /^[^,]*\*:/.test(row.changes);
const isNarrow = (row) => (row.entropy_qvalue ?? 1) < DATA.limits.driver;

function entropyVerdict(rows) {
  if (!rows.length)
    return `No codon is changed in 3 or more patients of ${groupName()}, so none has these scores.`;
  const narrow = mostFirst(rows.filter(isNarrow), (row) => -row.entropy_z);
  const [stops, missense] = [narrow.filter(isMostlyStop), narrow.filter((row) => !isMostlyStop(row))];
  const opening = `Of ${several(rows.length, "codon")} changed in 3 or more patients of ${groupName()}`;
  const favouring = `fewer amino acids than mutation alone would give (q < ${DATA.limits.driver})`;
  const finding = missense.length
    ? `${opening}, ${count(missense.length)} with missense changes ${missense.length > 1 ? "favour" : "favours"} ${favouring}, ` +
      `led by ${missense.slice(0, 3).map(codonName).join(", ")}: that hints at a gain of function, but neither proves one nor makes a driver call.`
    : `${opening}, none with missense changes favours ${favouring}; that does not rule out a gain of function, since the test needs many patients at one codon.`;
  if (!stops.length) return finding;
  const example = `${stops[0].gene} ${bareName(stops[0].changes.split(":")[0])}`;
  return `${finding} Low entropy at a stop codon (${count(stops.length)} here, such as ${example}) is no such hint: a stop cuts the protein short.`;
}

function entropyScatter(all) {
  const rows = all.filter((row) => row.likeliness_z !== null && row.entropy_z !== null);
  if (!rows.length) return null;
  const looks = {
    other: { text: "codon", colour: GREY, size: 2 },
    stop: { text: "mostly stops", colour: INK, shape: "square", size: 2 },
    driver: { text: "in known drivers", colour: BLUE, size: 2.4 },
    candidate: { text: "candidate", colour: VERMILION, size: 3.2 },
  };
  const kind = (row) =>
    isMostlyStop(row)
      ? "stop"
      : row.candidate
        ? "candidate"
        : setsOf(row).includes("driver")
          ? "driver"
          : "other";
  const [byKind, at] = [Map.groupBy(rows, kind), (row) => [row.likeliness_z, row.entropy_z]];
  const drawn = Object.keys(looks).filter((name) => byKind.has(name));
  const describe = (row) => [
    codonName(row),
    row.changes.replaceAll(",", ", "),
    `Likeliness Z ${row.likeliness_z.toFixed(1)}, entropy Z ${row.entropy_z.toFixed(1)}`,
  ];
  const lowest = mostFirst(
    rows.filter((row) => Math.min(...at(row)) < -2),
    (row) => -Math.min(...at(row)),
  );
  const [x, y] = Object.entries(Z_SCORES).map(([key, title]) =>
    axis("signedLog", title, [-2, 2, ...pluck(rows, key)]),
  );
  const layers = drawn.map((name) =>
    dots(byKind.get(name), at, { ...looks[name], more: { opacity: 0.75 } }, describe),
  );
  const drawing = plot({
    x,
    y,
    layers: [layers, captions(lowest.slice(0, 40), at, codonName, 10)],
    keys: drawn.map((name) => looks[name]),
    width: Math.min(pageWidth(), 820),
    height: 320,
  });
  const caption =
    "To the left, a codon's changes are unlike the background's. Toward the bottom, few amino acids are favoured.";
  return figure("entropy", drawing, "Likeliness against entropy", caption);
}

function scoresBySet(rows, key) {
  const sets = distinct(rows.flatMap(setsOf)).sort();
  const quartiles = sets.flatMap((name) => {
    const scores = pluck(
      rows.filter((row) => row[key] !== null && setsOf(row).includes(name)),
      key,
    ).sort((a, b) => a - b);
    const [low, value, high] = [0.25, 0.5, 0.75].map((share) => quantile(scores, share));
    return scores.length
      ? [
          {
            name: `${name} (${count(scores.length)})`,
            low,
            value,
            high,
            lines: [`Median ${value.toFixed(2)}`],
          },
        ]
      : [];
  });
  if (quartiles.length < 2) return null;
  const drawing = forest(quartiles, axis("linear", Z_SCORES[key], [0, ...boundsOf(quartiles)]), {
    neutral: 0,
  });
  return figure(
    `${key}_by_set`,
    drawing,
    `${Z_SCORES[key]} by set`,
    "The median and the quartiles of each labelled set of codons.",
  );
}

part("entropy-figures", ["group", "width"], (place) => {
  const rows = rowsOf("entropy");
  show(
    place,
    verdict(entropyVerdict(rows)),
    gallery(
      entropyScatter(rows),
      Object.keys(Z_SCORES).map((key) => scoresBySet(rows, key)),
    ),
  );
});

listing("entropy", {
  title: "scored codons",
  columns: [
    GENE,
    column("mutation", "Codon", "text", "The amino acid and its number.", { parts: ["amino_acid", "codon"] }),
    { ...OBSERVED, meaning: "The non-silent substitutions at the codon." },
    LIKELINESS,
    column("likeliness_qvalue", "Likeliness q", "chance", "The q-value of the likeliness.", LOW_FIRST),
    ENTROPY,
    column("entropy_qvalue", "Entropy q", "chance", "The q-value of the entropy.", LOW_FIRST),
    column("changes", "Changes", "prose", "Each change, with its count.", {
      write: (text) => text.replace(/p\./g, "").replaceAll(",", ", "),
    }),
    ...extra(
      column("labels", "Sets", "words", "The labelled sets that hold the codon."),
      column(
        "candidate",
        "Candidate",
        "plain",
        "Both scores are within this lowest percentile of the known drivers'.",
      ),
    ),
  ],
  rows: () => rowsOf("entropy"),
  hint: "Search genes or codons",
  pageSize: 8,
  filters: {
    "": ["All codons"],
    narrow: ["Missense, with low entropy", (row) => isNarrow(row) && !isMostlyStop(row)],
    stops: ["Mostly stops", isMostlyStop],
  },
});
