// One gene: where its mutations lie, how far they exceed the background, and in which cancer types.

const MOST_CHIPS = 24;
const MOST_TYPES_OF_A_GENE = 15;
const CROWD = 300;
const STRIP_HEIGHT = 20;
const SHAPE_KEYS = [
  { text: "missense", shape: "circle" },
  { text: "nonsense or splice", shape: "square", kinds: ["nonsense", "splice"] },
  { text: "frameshift", shape: "triangle", kinds: ["frameshift"] },
  { text: "in-frame", shape: "diamond", kinds: ["inframe_deletion", "inframe_insertion", "delins"] },
  { text: "silent", shape: "circle", isHollow: true, kinds: ["silent"] },
];

const shapeOf = (row) => SHAPE_KEYS.find(({ kinds }) => kinds?.includes(row.consequence)) ?? SHAPE_KEYS[0];
const geneRow = (name) => rowsOf("genes").find((row) => row.gene === name);
const changesOfGene = (name) =>
  TABLES.changes.where("gene", name).filter((row) => row.group === chosenGroup());

function chosenGene() {
  const name = chosen("gene") || (rowsOf("genes")[0] ?? TABLES.genes.rows[0]).gene;
  return referenceGene(name)?.gene ?? name;
}

const describeChange = (row) => [
  `${row.gene} ${row.mutation}: ${words(row.call)}`,
  row.place,
  `${several(row.observed, "patient")}${row.expected === null ? "" : `, ${figures(row.expected)} expected`}`,
  (row.driver_probability ?? null) !== null && `Probability ${WRITERS.probability(row.driver_probability)}`,
  row.qvalue !== null && `q-value ${chance(row.qvalue)}`,
  row.flags && `Flagged: ${words(row.flags)}`,
];

/** Colour gives the call, and shape the kind. The strongest are drawn last, and the commonest named. */
function changeLayers(rows, at, mostNames) {
  const layers = CALLS.toReversed().flatMap((call) => {
    const size = call.endsWith("driver") && rows.length < CROWD ? 4.5 : 3.2;
    return [...Map.groupBy(rows.filter((row) => row.call === call).reverse(), shapeOf)].map(
      ([shape, own]) => {
        const more = {
          class: `mark ${call}`,
          ...(!shape.isHollow && { stroke: "#fff", "stroke-width": 0.5 }),
        };
        return dots(own, at, { ...shape, colour: callColour(call), size, more }, describeChange);
      },
    );
  });
  const recurrent = rows.filter((row) => row.call === "driver" && row.observed > 1);
  const named = mostFirst(recurrent.length ? recurrent : rows.slice(0, 3), (row) => row.observed);
  return [layers, captions(named, at, (row) => bareName(row.mutation), mostNames)];
}

const callKeys = (rows) =>
  CALLS.filter((call) => rows.some((row) => row.call === call)).map((call) => ({
    text: words(call),
    colour: callColour(call),
  }));

function lollipops(gene, rows) {
  const [first, last] = [gene.first_codon, gene.first_codon + gene.codons - 1];
  const [map, at] = [mapOf(gene), (row) => [row.codon, row.observed]];
  const strips = map.size
    ? measures().map((name, index) => codonStrip(map, name, 6 + STRIP_HEIGHT * index))
    : [];
  const shapes = SHAPE_KEYS.filter((shape) => rows.some((row) => shapeOf(row) === shape));
  const drawing = plot({
    x: axis("linear", `Codon of ${gene.gene} (${gene.transcript})`, [], {
      from: first - 0.5,
      to: last + 0.5,
      write: String,
    }),
    y: axis("root", "Patients", [], { from: 0, to: largest(pluck(rows, "observed"), 5) }),
    layers: [
      spans(rows, (row) => [row.codon, 0, ...at(row)], stroke(PALE)),
      strips,
      ...changeLayers(rows, at, 16),
    ],
    keys: [...callKeys(rows), ...shapes.map((shape) => ({ ...shape, colour: SOFT }))],
    width: pageWidth(),
    height: 200,
    top: 24,
    below: strips.length && 4 + STRIP_HEIGHT * strips.length,
    least: strips.length && 66,
  });
  const caption = strips.length ? "In the strips, darker is higher." : "";
  return figure(gene.gene, drawing, `Mutations along ${gene.gene}`, caption);
}

function observedAgainstExpected(gene, seen) {
  const rows = seen.filter((row) => row.expected > 0);
  if (!rows.length) return null;
  const x = axis("log", "Patients expected without selection", [...pluck(rows, "expected"), 1]);
  const y = axis("log", "Patients observed", [], {
    from: 0.7,
    to: 1.7 * largest(pluck(rows, "observed"), 3),
  });
  const diagonals = [1, 10, 100, 1000, 10000].map((fold) => {
    const [from, to] = [Math.max(y.from, fold * x.from), Math.min(y.to, fold * x.to)];
    const name = (scales) =>
      faintLabel(
        scales.x(to / fold) - 3,
        scales.y(to) - 3,
        fold > 1 ? `${count(fold)}×` : "as expected",
        "end",
      );
    return (
      from < to && [
        curve(
          [
            [from / fold, from],
            [to / fold, to],
          ],
          GREY,
          fold > 1 ? "2 4" : null,
          1,
        ),
        name,
      ]
    );
  });
  const layers = [diagonals, ...changeLayers(rows, (row) => [row.expected, row.observed], 6)];
  const some =
    rows.length < seen.length
      ? ` The ${count(rows.length)} of ${count(seen.length)} changes that have their scores in the page are drawn.`
      : "";
  const caption = `The further above the solid line, the more a change exceeds the background.${some}`;
  return figure(
    `${gene.gene}_expected`,
    plot({ x, y, layers, keys: callKeys(rows) }),
    "Observed against expected",
    caption,
  );
}

function acrossTypes(gene) {
  const [key, who] = has("genes", "mutated_patients")
    ? ["mutated", "with a mutation"]
    : ["driver", "with a called driver"];
  const share = (row) => row[`${key}_share`];
  const types = mostFirst(
    TABLES.genes.where("gene", gene.gene).filter((row) => row.group !== POOLED && share(row)),
    share,
  );
  if (types.length < 2) return null;
  const rows = types.filter((row, at) => at < MOST_TYPES_OF_A_GENE || row.group === chosenGroup());
  const describe = (row) => [
    `${row.group}: ${words(row.call)}`,
    `${count(row[`${key}_patients`])} of ${several(row.patients, "patient")}`,
  ];
  const outline = (row) => [0, rows.indexOf(row) - 0.36, share(row), rows.indexOf(row) + 0.36];
  const drawing = plot({
    x: axis("linear", `Patients ${who} in ${gene.gene}`, [0, share(rows[0])], { from: 0, write: percent }),
    y: downwardAxis(rows.map((row) => `${row.group === chosenGroup() ? "▸ " : ""}${row.group}`)),
    layers: [...Map.groupBy(rows, (row) => row.call)].map(([call, own]) =>
      bars(own, outline, { fill: callColour(call) }, describe),
    ),
    keys: callKeys(rows),
    height: Math.min(24 * rows.length, 250),
  });
  const some = rows.length < types.length ? `The top ${rows.length} of ${count(types.length)} types. ` : "";
  return figure(
    `${gene.gene}_types`,
    drawing,
    "By cancer type",
    `${some}Colour gives the gene's call within the type.`,
  );
}

function geneFacts(row, changes) {
  const fold = (kind) =>
    (row[`dnds_${kind}`] ?? null) !== null && `dN/dS ${figures(row[`dnds_${kind}`])} ${kind}`;
  const facts = [
    "mutated_patients" in row &&
      `mutated in ${count(row.mutated_patients)} of ${several(row.patients, "patient")} (${percent(row.mutated_share)})`,
    `${several(row.listed ?? 0, "change")}, ${count(changes.filter(isDriver).length)} called driver`,
    fold("missense"),
    fold("truncating"),
    (row.qvalue ?? null) !== null && `q-value ${chance(row.qvalue)}`,
  ];
  const role = isCalled(row) && row.role !== "unclear" && row.role;
  return html(
    "p",
    { class: "facts" },
    callBadge(row.call, row),
    " ",
    [role, ...facts].filter(Boolean).join(" · "),
  );
}

/** Such as a promoter's hotspots, which no figure here shows. */
function unscoredNearby(name) {
  const rows = rowsOf("unscored").filter((row) => row.gene === name);
  const text = `${several(rows.length, "recurrent change")} in or near ${name}`;
  const wanted = { "unscored.find": name, "mutations.find": name, view: "mutations" };
  return (
    rows.length > 0 &&
    note(
      "Not scored, and not drawn: ",
      link(wanted, text),
      `, the commonest in ${several(rows[0].observed, "patient")}.`,
    )
  );
}

function drawGene(place) {
  const name = chosenGene();
  const [gene, row, changes] = [referenceGene(name), geneRow(name), changesOfGene(name)];
  const seen = changes.filter((change) => change.observed > 0);
  byId("gene-name").textContent = name;
  byId("gene-table").hidden = !changes.length;
  show(
    place,
    row ? geneFacts(row, changes) : verdict(absenceOf(name)),
    unscoredNearby(name),
    seen.length > 0 && lollipops(gene, seen),
  );
  show(byId("gene-figures"), gene && gallery(observedAgainstExpected(gene, seen), acrossTypes(gene)));
}

part("gene-chips", ["group"], (place) => {
  const genes = pluck(rowsOf("genes").filter(isDriver).slice(0, MOST_CHIPS), "gene");
  show(
    place,
    genes.map((gene) => link({ gene }, gene)),
  );
});
part("gene-chips", ["group", "gene"], (place) => {
  for (const chip of place.children) chip.ariaCurrent = chip.textContent === chosenGene();
});
part("gene-view", ["group", "gene", "width"], drawGene);
part("codon-map", ["group", "gene", "gene.codon", "width"], (place) => drawCloseUp(place, byId("codon")));
byId("codon")?.addEventListener("input", ({ target }) =>
  go({ "gene.codon": target.value }, { replaces: true }),
);
