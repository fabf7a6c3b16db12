// Groups of patients, each against the rest.

const MOST_COMPARED = 25;
const ODDS_RANGE = [1 / 100, 100];
const DIFFERENCE_COLOURS = { enriched: VERMILION, depleted: BLUE, not_significant: GREY };

const comparedGroups = () => TABLES.comparison?.columns.group.labels ?? [];
const differs = (row) => row.call !== "not_significant";

/** Groups that are cancer types follow the chosen type. Of two groups, one tells all. */
function shownGroups() {
  const groups = comparedGroups();
  if (chosenGroup() !== POOLED && groups.includes(chosenGroup())) return [chosenGroup()];
  return groups.length === 2 ? groups.slice(0, 1) : groups;
}

const comparisons = () =>
  mostFirst(
    shownGroups().flatMap((group) => rowsOf("comparison", group)),
    (row) => -(row.pvalue ?? 1),
  );

function comparisonVerdict() {
  const { by, adjusted_for: fixed = [] } = DATA.comparison ?? {};
  const [groups, shown, rows] = [comparedGroups(), shownGroups(), comparisons()];
  const who = shown.length === 1 ? shown[0] : `each of ${several(groups.length, "group")}`;
  const rest = groups.length === 2 ? groups.find((group) => group !== who) : "the rest";
  const [enriched, depleted] = ["enriched", "depleted"].map((call) =>
    count(rows.filter((row) => row.call === call).length),
  );
  return (
    `In the whole cohort${by ? `, grouped by ${by}` : ""}, ${who} is compared with ${rest}` +
    `${fixed.length ? `, with ${fixed.join(" and ")} held fixed` : ""}. Of ${several(rows.length, "comparison")}, ` +
    `${enriched} found more drivers and ${depleted} fewer (q < ${DATA.limits.driver}), beyond what the mutation burden explains. ` +
    "That is an association, and not its cause."
  );
}

function forestOfOdds(found) {
  const known = found.filter((row) => row.odds_ratio !== null);
  const rows = known.slice(0, MOST_COMPARED);
  if (!rows.length) return null;
  const isOneGroup = distinct(pluck(rows, "group")).length === 1;
  const estimates = rows.map((row) => ({
    name: [!isOneGroup && `${shortened(row.group, 10)}:`, row.gene, row.mutation && bareName(row.mutation)]
      .filter(Boolean)
      .join(" "),
    value: row.odds_ratio,
    low: row.odds_ratio_low ?? 0,
    high: row.odds_ratio_high ?? Infinity,
    colour: DIFFERENCE_COLOURS[row.call],
    lines: [
      `${row.group}: ${count(row.carriers)} of ${count(row.patients)}; the rest: ${count(row.other_carriers)} of ${count(row.other_patients)}`,
      `Odds ratio ${figures(row.odds_ratio)}, q-value ${chance(row.qvalue ?? 1)}`,
    ],
  }));
  const title = `Odds ratio, ${isOneGroup ? shortened(rows[0].group, 20) : "group"} against the rest`;
  const across = axis("log", title, [
    0.5,
    2,
    ...boundsOf(estimates).map((odds) => clamp(odds, ...ODDS_RANGE)),
  ]);
  const keys = Object.entries(DIFFERENCE_COLOURS).map(([call, colour]) => ({ text: words(call), colour }));
  const caption =
    `The first ${count(rows.length)} of ${count(known.length)} odds ratios in the table below, with 95% intervals. ` +
    "A line that reaches the edge goes on beyond it, and a hollow dot lies beyond it.";
  const drawing = forest(estimates, across, { neutral: 1, keys, width: Math.min(pageWidth(), 820) });
  return figure("comparison", drawing, "Odds of carrying a driver", caption);
}

listing("comparison", {
  title: "comparisons",
  reads: ["group", "width"],
  columns: [
    column("group", "Group", "text", "The group that is compared with all the other patients."),
    GENE,
    { ...CHANGE, meaning: "One change, or empty for the whole gene." },
    column(
      "carriers",
      "Carriers",
      "count",
      "The group's patients who have it. For a whole gene, only changes that the pool calls driver count.",
    ),
    column("patients", "of", "count", "The group's patients who were sequenced there."),
    column("other_carriers", "Others", "count", "The other patients who have it."),
    column("other_patients", "of", "count", "The other patients who were sequenced there."),
    column(
      "odds_ratio",
      "Odds ratio",
      "number",
      "Of carrying a driver, after allowing for passengers, with the 95% interval.",
      {
        bounds: ["odds_ratio_low", "odds_ratio_high"],
      },
    ),
    QVALUE,
    column("call", "Finding", "words", `Enriched or depleted at q < ${DATA.limits.driver}.`),
    ...extra(
      PVALUE,
      column(
        "expected_passengers",
        "Passengers",
        "number",
        "The group's carriers expected without selection.",
      ),
      column("other_expected_passengers", "Others' passengers", "number", "The same among the rest."),
    ),
  ],
  rows: comparisons,
  hint: "Search genes, changes or groups",
  test: (query) => {
    const isMatch = searchTest(query);
    return (row) => row.group.toUpperCase() === query.toUpperCase() || isMatch(row);
  },
  filters: {
    "": ["All comparisons"],
    differ: ["Those that differ", differs],
    enriched: ["Enriched", (row) => row.call === "enriched"],
    genes: ["Whole genes", (row) => !row.mutation],
  },
  whyNone: () => "No row matches. Only driver genes and recurrent driver changes are compared.",
  onDraw: (found) => show(byId("comparison-figure"), verdict(comparisonVerdict()), forestOfOdds(found)),
});
