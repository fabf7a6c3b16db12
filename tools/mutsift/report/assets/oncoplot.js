// Drivers by patient: a row for each gene, and a column for each patient.

const ONCOPLOT = { genes: 20, row: 20, widestColumn: 22, right: 46, longestName: 14 };
const KIND_COLOURS = {
  missense: BLUE,
  nonsense: "#222222",
  frameshift: VERMILION,
  splice: ORANGE,
  "in-frame": GREEN,
  "start or stop lost": PURPLE,
  "several drivers": SKY,
};

function kindOf(changes) {
  if (!changes) return null;
  if (distinct(pluck(changes, "mutation")).length > 1) return "several drivers";
  const [{ consequence }] = changes;
  return consequence in KIND_COLOURS
    ? consequence
    : consequence.endsWith("_lost")
      ? "start or stop lost"
      : "in-frame";
}

/** One box for each run of equal colours, which keeps thousands of patients quick. */
function runs(colours, x, top, height) {
  const found = [];
  colours.forEach((colour, at) => {
    if (at && found.at(-1).colour === colour) found.at(-1).end = at + 1;
    else found.push({ colour, start: at, end: at + 1 });
  });
  const outline = ({ start, end }) => rectangle(x(start), top, x(end), top + height);
  return shaded(
    found.filter(({ colour }) => colour),
    ({ colour }) => colour,
    outline,
  );
}

/** Those with a driver in these genes, sorted into the usual staircase. */
function staircase(rows, genes) {
  return [...Map.groupBy(rows, (row) => row.patient)]
    .map(([name, own]) => {
      const [byGene, types] = [Map.groupBy(own, (row) => row.gene), distinct(pluck(own, "cancer_type"))];
      const kinds = genes.map((gene) => kindOf(byGene.get(gene)));
      const pattern = kinds.map((kind) => Number(!kind)).join("");
      return { name, own, types, kinds, order: `${pattern} ${kinds.find(Boolean)} ${types[0]} ${kinds}` };
    })
    .filter(({ kinds }) => kinds.some(Boolean))
    .sort((a, b) => (a.order > b.order) - (a.order < b.order));
}

function drawOncoplot(place) {
  const rows = rowsOf("patients");
  if (!rows.length) return show(place, verdict(`No patient has a called driver in ${groupName()}.`));
  const carriers = new Map(
    [...Map.groupBy(rows, (row) => row.gene)].map(([gene, own]) => [
      gene,
      distinct(pluck(own, "patient")).length,
    ]),
  );
  const genes = mostFirst(carriers.keys(), (gene) => carriers.get(gene)).slice(0, ONCOPLOT.genes);
  const patients = staircase(rows, genes);
  const byType = Map.groupBy(
    patients.filter(({ types }) => types[0]),
    ({ types }) => types[0],
  );
  const types = byType.size > 1 && byType.size <= PALETTE.length ? [...byType.keys()].sort() : [];

  const { row, widestColumn, right, longestName } = ONCOPLOT;
  const left =
    12 +
    largest(
      genes.map((gene) => widthOfText(shortened(gene, longestName))),
      30,
    );
  const span = Math.min(pageWidth() - left - right, widestColumn * patients.length);
  const x = (at) => left + (at * span) / patients.length;
  const height = row * genes.length + (types.length ? row + 4 : 0);
  const lines = genes.map((gene, at) => {
    const sequenced = geneRow(gene)?.patients ?? GROUPS.get(chosenGroup()).patients;
    const share = sequenced ? percent(carriers.get(gene) / sequenced) : count(carriers.get(gene));
    return [
      label(left - 8, at * row + 13, shortened(gene, longestName), "end", { class: "gene" }),
      path([rectangle(left, at * row, left + span, at * row + row - 3)], { fill: "#eceff1" }),
      runs(
        patients.map(({ kinds }) => KIND_COLOURS[kinds[at]]),
        x,
        at * row,
        row - 3,
      ),
      label(left + span + 6, at * row + 13, share, "start", { class: "share" }),
    ];
  });
  const typeColour = (type) => PALETTE.toReversed()[types.indexOf(type)];
  const typeLine = types.length > 0 && [
    faintLabel(left - 8, height - 7, "Type", "end"),
    runs(
      patients.map((patient) => typeColour(patient.types[0])),
      x,
      height - 17,
      12,
    ),
  ];
  const gaps =
    span / patients.length >= 5 &&
    path(
      patients.map((_, at) => segment(x(at + 1), 0, x(at + 1), height)),
      stroke("#fff"),
    );
  const drawn = new Set(patients.flatMap(({ kinds }) => kinds));
  const keys = [
    ...Object.entries(KIND_COLOURS)
      .filter(([kind]) => drawn.has(kind))
      .map(([text, colour]) => ({ text, colour, shape: "square" })),
    ...types.map((text) => ({ text, colour: typeColour(text) })),
  ];
  const drawing = chart(
    Math.max(left + span + right, halfWidth()),
    height + 2,
    keys,
    left,
    lines,
    typeLine,
    gaps,
  );
  explain(drawing, (across, down) => {
    const patient = down < height && patients[Math.floor(((across - left) / span) * patients.length)];
    return patient
      ? [[patient.name, ...patient.types.filter(Boolean)].join(" · "), ...namesOf(patient.own).slice(0, 15)]
      : [];
  });
  const among = carriers.size > genes.length ? `the top ${genes.length} of ${count(carriers.size)}` : "these";
  const caption =
    `A column for each of the ${several(patients.length, "patient")} with a called driver in ${among} genes. ` +
    "Shares are of all the patients in whom the gene was sequenced. Mutations that are not called are not drawn.";
  return show(place, figure("oncoplot", drawing, "Called drivers by patient", caption));
}

part("oncoplot", ["group", "width"], drawOncoplot);
