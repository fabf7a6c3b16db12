// The tables of cancer types and of genes.

const dnds = (kind) =>
  column(
    `dnds_${kind}`,
    `dN/dS ${kind}`,
    "number",
    `${kind === "missense" ? "Missense" : "Nonsense and splice"} mutations over those expected without selection, with the 95% interval. 1 is neutral.`,
    { bounds: [`dnds_${kind}_low`, `dnds_${kind}_high`] },
  );
const ofKind = (key, title) => column(key, title, "count", `The gene's ${title.toLowerCase()} mutations.`);

const GENE_COLUMNS = [
  GENE,
  column(
    "mutated_patients",
    "Patients",
    "count",
    "The patients with any non-silent mutation in the gene, passengers included.",
  ),
  column("mutated_share", "Share", "percent", "Their share of the patients in whom the gene was sequenced.", {
    parts: ["patients", "mutated_share"],
  }),
  column(
    "driver_patients",
    "With a driver",
    "count",
    "The patients who have one of the gene's called driver mutations.",
  ),
  column(
    "call",
    "Call",
    "call",
    `${CALL_BY_QVALUE} Without a gene test, it is the best call among the gene's changes.`,
  ),
  column(
    "role",
    "Role",
    "words",
    "Suppressor where truncating mutations are selected, and oncogene where they are not and others cluster.",
    {
      write: (role, row) => isCalled(row) && role,
    },
  ),
  QVALUE,
  dnds("missense"),
  dnds("truncating"),
  column("driver_changes", "Driver changes", "count", "The gene's different changes that are called driver."),
  column("led_by", "Commonest", "text", "The driver changes that most patients have."),
  ...extra(
    column(
      "evidence",
      "Evidence",
      "words",
      "The kinds of mutation that are in excess, and whether they cluster.",
    ),
    column(
      "expected_drivers",
      "Excess",
      "number",
      "The mutations beyond the passengers expected: an estimate of how many are drivers.",
    ),
    column("probability", "Probability", "probability", "The probability that the gene is under selection."),
    PVALUE,
    ...["Missense", "Nonsense", "Splice", "Frameshift"].map((title) => ofKind(title.toLowerCase(), title)),
    ofKind("inframe", "In-frame"),
    ofKind("multi_base", "Multi-base"),
    ofKind("silent", "Silent"),
  ),
];

const TYPE_COLUMNS = [
  column("group", "Cancer type", "text", "A link shows that type throughout the page.", {
    write: (group) => (GROUPS.has(group) ? link({ group, view: "overview" }, group) : group),
  }),
  column("patients", "Patients", "count", "The patients with a tumour of this type."),
  column("driver_genes", "Driver genes", "count", "The genes called driver within the type."),
  column("drivers", "Driver changes", "count", "The non-silent changes called driver within the type."),
  column(
    "carrier_share",
    "With a driver",
    "percent",
    "The share of its patients who have one of those changes.",
    {
      parts: ["carriers", "carrier_share"],
    },
  ),
  column(
    "silent_drivers",
    "Silent calls",
    "count",
    "Silent changes that pass as drivers. They should be near 0.",
  ),
  column("led_by", "Commonest driver genes", "prose", "By their share of patients."),
];

const typeRows = remembered(() => {
  const fitted = DATA.groups.slice(1).map((group) => ({
    ...group,
    ...("carriers" in group && { carrier_share: shareOf("carriers")(group) }),
    led_by: pluck(rowsOf("genes", group.group).filter(isDriver).slice(0, 5), "gene").join(", "),
  }));
  const pooled = Object.entries(DATA.types).filter(([group]) => !GROUPS.has(group));
  const rest = pooled.map(([group, patients]) => ({ group, patients, led_by: "Counted in the pool only" }));
  return [fitted, rest].flatMap((rows) => mostFirst(rows, (row) => row.patients));
});

listing("types", {
  title: "cancer types",
  reads: [],
  columns: TYPE_COLUMNS,
  rows: typeRows,
  hint: "Search types or their genes",
  test: (query) => (row) =>
    row.group.toUpperCase().includes(query.toUpperCase()) ||
    row.led_by.split(", ").includes(referenceGene(query)?.gene),
  whyNone: () => "",
});

listing("genes", {
  title: "mutated genes",
  columns: GENE_COLUMNS,
  rows: () => rowsOf("genes"),
  hint: "Search genes",
  filters: {
    "": ["All mutated genes"],
    drivers: ["Driver genes", isDriver],
    called: ["Drivers and potential drivers", isCalled],
  },
  remark: (rows) =>
    has("genes", "qvalue") &&
    scoresRemark(rows, (row) => row.at < TABLES.genes.columns.qvalue.cells.length, "genes.tsv"),
});
