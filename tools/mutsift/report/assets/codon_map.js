// Mutability and selection of every possible substitution: strips along a gene, and a close-up.

// Grouped by chemistry; "=" is a silent change.
const OUTCOMES = [..."GAVLIMPFWYCSTNQHKRDE*="];
const CELL = { width: 17, height: 13, left: 18, top: 32 };
// Each ramp runs from light to dark, so that it needs no colour vision.
const MEASURES = {
  mutability: {
    title: "Mutability",
    ramp: [
      [236, 243, 250],
      [107, 174, 214],
      [8, 48, 107],
    ],
    write: powerOfTen,
    ofCodon: (changes) => Math.log10(total(changes.map(({ mutability }) => 10 ** mutability))),
    range: (logs) => [smallest(logs, 0), largest(logs, -20) + 0.01],
  },
  selection: {
    title: "Selection",
    ramp: [
      [244, 240, 246],
      [190, 130, 195],
      [64, 0, 75],
    ],
    write: (logarithm) => WRITERS.fold(10 ** logarithm),
    ofCodon: (changes) =>
      largest(
        pluck(
          changes.filter(({ outcome }) => outcome !== "="),
          "selection",
        ),
      ),
    // From 1, which is neutral, to at least 10, or noise would look dark.
    range: (logs) => [0, largest(logs, 1)],
  },
};

const measures = () => Object.keys(MEASURES).filter((name) => has("maps", name));

/** For each codon, its possible changes with decimal logarithms; none if the page has no map. */
function mapOf(gene, group = chosenGroup()) {
  const rows = TABLES.maps?.where("gene_row", gene.at).filter((row) => row.group === group) ?? [];
  const { logSteps, noValue } = DATA.coding;
  const changes = rows
    .filter((row) => row.mutability !== noValue)
    .map((row) => ({
      codon: row.codon,
      residue: row.old,
      outcome: row.new === row.old ? "=" : row.new,
      mutability: row.mutability / logSteps,
      selection: row.selection / logSteps,
    }));
  return Map.groupBy(changes, ({ codon }) => codon);
}

function shade(name, [low, high], logarithm) {
  const place = Math.round(24 * clamp((logarithm - low) / (high - low), 0, 0.97)) / 12;
  const [from, to] = MEASURES[name].ramp.slice(Math.floor(place));
  return `rgb(${from.map((part, at) => Math.round(part + (to[at] - part) * (place % 1)))})`;
}

const shaded = (cells, colourOf, outline) =>
  [...Map.groupBy(cells, colourOf)].map(([fill, own]) => path(own.map(outline), { fill }));

/** A layer under the lollipops. Where codons share a pixel, the highest shows. */
const codonStrip =
  (map, name, offset) =>
  ({ x, left, base }) => {
    const byPixel = Map.groupBy(map.keys(), (codon) => Math.floor(x(codon - 0.5)));
    const cells = [...byPixel].map(([pixel, codons]) => ({
      pixel,
      end: Math.max(Math.floor(x(codons.at(-1) + 0.5)), pixel + 1),
      value: largest(codons.map((codon) => MEASURES[name].ofCodon(map.get(codon)))),
    }));
    const [range, top] = [MEASURES[name].range(pluck(cells, "value")), base + offset];
    return [
      label(left - 6, top + 12, MEASURES[name].title, "end"),
      shaded(
        cells,
        ({ value }) => shade(name, range, value),
        ({ pixel, end }) => rectangle(pixel, top, end, top + 16),
      ),
    ];
  };

function heatmap(map, name, codons, seen) {
  const { write, range: rangeOf } = MEASURES[name];
  const range = rangeOf(pluck([...map.values()].flat(), name));
  const x = (codon) => CELL.left + (codon - codons[0]) * CELL.width;
  const y = (outcome) => CELL.top + OUTCOMES.indexOf(outcome) * CELL.height;
  const cells = codons
    .flatMap((codon) => map.get(codon) ?? [])
    .filter(({ outcome }) => OUTCOMES.includes(outcome));
  const nameOf = ({ residue, codon, outcome }) => `p.${residue}${codon}${outcome}`;
  const middle = ({ codon, outcome }) => [
    x(codon) + CELL.width / 2 - 0.5,
    y(outcome) + CELL.height / 2 - 0.5,
  ];
  const byCall = Map.groupBy(
    cells.filter((cell) => seen.has(nameOf(cell))),
    (cell) => seen.get(nameOf(cell)).call,
  );
  const keys = [0, 0.5, 1]
    .map((share) => range[0] + share * (range[1] - range[0]))
    .map((value) => ({ text: write(value), colour: shade(name, range, value), shape: "square" }));
  const drawing = chart(
    Math.max(x(codons.at(-1) + 1), 280),
    CELL.top + OUTCOMES.length * CELL.height + 4,
    keys,
    CELL.left,
    OUTCOMES.map((outcome) => faintLabel(7, y(outcome) + 10, outcome, "middle")),
    codons.map((codon) => [
      codon % 5 === 0 && codon !== codons.at(-1) && faintLabel(x(codon + 0.5), 11, codon, "middle"),
      label(x(codon + 0.5), 26, map.get(codon)?.[0].residue, "middle"),
    ]),
    shaded(
      cells,
      (cell) => shade(name, range, cell[name]),
      ({ codon, outcome }) => rectangle(x(codon), y(outcome), x(codon + 1) - 1, y(outcome) + CELL.height - 1),
    ),
    [...byCall].map(([call, own]) =>
      marks(own.map(middle), { colour: callColour(call), size: 3.8, more: { stroke: "#fff" } }),
    ),
  );
  const describe = (cell) => {
    const row = seen.get(nameOf(cell));
    const values = measures().map((each) => `${MEASURES[each].title} ${MEASURES[each].write(cell[each])}`);
    return [nameOf(cell), ...values, row && `${several(row.observed, "patient")}: ${words(row.call)}`];
  };
  const spots = cells.map((cell) => [...middle(cell), () => describe(cell)]);
  return explain(drawing, (...pointer) => nearest(spots, pointer)?.[2]());
}

function whyNoMap(gene) {
  if (!TABLES.maps)
    return note(
      "Give driver-report the model or the cohort file to see mutability and selection codon by codon.",
    );
  const isInPool = chosenGroup() !== POOLED && mapOf(gene, POOLED).size > 0;
  return note(
    `To keep the page small, every possible change is mapped for ${several(distinct(pluck(rowsOf("maps"), "gene_row")).length, "leading gene")} `,
    `of ${groupName()}, and not for this one. bscore --genes ${gene.gene} --all-substitutions lists its values. `,
    isInPool && link({ group: "" }, "See its map in all cancer types together."),
  );
}

/** The close-up around the codon in the address, or else around the gene's strongest change. */
function drawCloseUp(place, slider) {
  const gene = referenceGene(chosenGene());
  const rows = gene ? changesOfGene(gene.gene) : [];
  const map = rows.length ? mapOf(gene) : new Map();
  slider.parentNode.hidden = !map.size;
  if (!map.size) return show(place, rows.length > 0 && whyNoMap(gene));
  const [first, size] = [
    gene.first_codon,
    Math.min(Math.floor((halfWidth() - CELL.left) / CELL.width), gene.codons),
  ];
  filled(slider, { min: first, max: first + gene.codons - 1 });
  slider.value = Number(chosen("gene.codon")) || rows[0].codon;
  const start = clamp(slider.valueAsNumber - Math.floor(size / 2), first, first + gene.codons - size);
  const codons = Array.from({ length: size }, (_, at) => start + at);
  const seen = keyed(rows.filter((row) => row.observed).reverse(), (row) => row.mutation);
  const title = (name) => `${MEASURES[name].title} of ${gene.gene}, codons ${start}–${codons.at(-1)}`;
  show(
    place,
    gallery(
      measures().map((name) => figure(`${gene.gene}_${name}`, heatmap(map, name, codons, seen), title(name))),
    ),
    note(
      "A column for each codon, and a row for each amino acid that one substitution can make of it ",
      "(* stop, = silent). Dots are the changes seen, coloured by their call. ",
      DATA.isRefitted &&
        "The results held no model, so these shades come from a new fit and may differ from the table.",
    ),
  );
}
