// The tables of mutations: the cohort's, one gene's, and those that recur and are not scored.

const CHANGE_COLUMNS = [
  { ...CHANGE, sortKey: "codon" },
  OBSERVED,
  SHARE,
  column(
    "call",
    "Call",
    "call",
    DATA.usesThresholds ? "By fixed thresholds on the B-score, whatever the q-value." : CALL_BY_QVALUE,
  ),
  PLACE,
  column("consequence", "Kind", "words", "What the change does to the protein."),
  column(
    "driver_probability",
    "Probability",
    "probability",
    "The probability that the change is a driver in a patient who has it.",
  ),
  QVALUE,
  column("expected", "Expected", "number", "The patients expected without selection."),
  column(
    "selection",
    "Selection",
    "fold",
    "How many times faster than the background the change arises, judged with the help of its codon, its neighbours and its gene. 1 is neutral.",
    { parts: ["selection", "selection_low", "selection_high"] },
  ),
  column(
    "log10_bscore",
    "B-score",
    "power",
    "The chance of this many patients or more, given the mutability. Lower is stronger.",
    LOW_FIRST,
  ),
  column(
    "flags",
    "Flags",
    "words",
    "Allele fractions that are lower than those of the tumours, as with artefacts, or that sit at one half, as with germline variants.",
  ),
  ...extra(
    column("rank", "Rank", "count", "The rank by strength of evidence.", LOW_FIRST),
    column("selection_low", "Selection, low", "fold", "The lower end of the credible interval of selection."),
    column("selection_high", "Selection, high", "fold", "Its upper end."),
    column(
      "isolated",
      "Isolated",
      "words",
      "A likely driver by its gene alone, with few carriers at or near its codon. It is at most a potential driver.",
      {
        write: (isolated) => isolated === "true" && "yes",
      },
    ),
    column("vaf", "VAF", "decimal", "The carriers' median variant allele fraction."),
    column(
      "effect",
      "Effect",
      "signed",
      "The predicted damage to the protein, in standard deviations within the gene.",
    ),
    column(
      "priority",
      "Priority",
      "signed",
      "The logarithm of selection plus the effect, for ranking changes that are seldom seen.",
    ),
    PVALUE,
    column(
      "mutability",
      "Mutability",
      "number",
      "The chance of the change in one patient, from its sequence context.",
    ),
    LIKELINESS,
    ENTROPY,
    COEFFICIENT,
    column("transcript", "Transcript", "text", "The transcript on which the change is named."),
  ),
];

const isAltering = (row) => row.consequence !== "silent";
const CHANGE_FILTERS = {
  "": ["All changes"],
  drivers: ["Drivers", isDriver],
  potential: ["Potential drivers", (row) => row.call === "potential_driver" && isAltering(row)],
  called: ["Drivers and potential drivers", (row) => isCalled(row) && isAltering(row)],
  indels: [
    "Indels",
    (row) => /frameshift|inframe|delins/.test(row.consequence) || /del|ins|dup/.test(row.name),
  ],
  silent: ["Silent changes", (row) => !isAltering(row)],
  decoys: ["Silent changes that pass as drivers", (row) => row.call === "driver" && !isAltering(row)],
};

function changesRemark(found, held, listed) {
  const lacking =
    held.length < listed && `The page holds the strongest ${count(held.length)} of ${count(listed)} changes.`;
  return [lacking, scoresRemark(found, (row) => row.rank !== null, "bscore.tsv")].filter(Boolean).join(" ");
}

listing("gene", {
  title: "changes of this gene",
  reads: ["group", "gene"],
  columns: [...CHANGE_COLUMNS, ...extra(GENE)],
  rows: () => changesOfGene(chosenGene()),
  fileName: chosenGene,
  hint: "Search changes",
  filters: CHANGE_FILTERS,
  pageSize: 10,
  whyNone: () => "",
  remark: (found, held) => changesRemark(found, held, geneRow(chosenGene())?.listed),
});

listing("mutations", {
  title: "mutations",
  columns: [GENE, ...CHANGE_COLUMNS],
  rows: () => rowsOf("changes"),
  hint: "Search, as in KRAS G12D or Val600Glu",
  filters: CHANGE_FILTERS,
  pageSize: 20,
  remark: (found, held) => changesRemark(found, held, GROUPS.get(chosenGroup()).changes),
});

listing("unscored", {
  title: "recurrent unscored changes",
  columns: [
    { ...GENE, meaning: "The gene that holds the change, or the nearest one." },
    { ...CHANGE, meaning: "The change, by its place in the genome." },
    OBSERVED,
    SHARE,
    column("location", "Where", "words", "Its place relative to the gene."),
    column(
      "distance",
      "Distance",
      "count",
      "The bases between it and the nearest site that is scored.",
      LOW_FIRST,
    ),
    column("reason", "Why not scored", "words", "The reason why there is no background for it."),
    column("class", "Kind", "words", "The kind of change."),
    column("codon", "Codon", "plain", "The first codon that it touches.", LOW_FIRST),
    PLACE,
  ],
  rows: () => rowsOf("unscored"),
  hint: "Search genes",
  filters: { "": ["Anywhere"], near: ["In or near a gene", (row) => row.gene] },
  pageSize: 8,
  whyNone: () => "",
  remark: (_, held) => {
    const { unscored } = GROUPS.get(chosenGroup());
    return (
      held.length < unscored &&
      `The page holds the commonest ${count(held.length)} of ${count(unscored)}; unscored.tsv has them all.`
    );
  },
  empty: () =>
    TABLES.unscored.columns.group.labels.length > 1
      ? `None recurs in ${groupName()}.`
      : ["These are counted only for ", link({ group: "" }, "all cancer types together"), "."],
});
