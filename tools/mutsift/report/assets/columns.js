// The columns of the tables: what each is called, what it means and how it is written.

const CALLS = ["driver", "potential_driver", "not_significant", "passenger"];
const isCalled = (row) => row.call.endsWith("driver");
const isDriver = (row) => row.call === "driver" && row.consequence !== "silent";

function callBadge(call, row) {
  const isDecoy = row.consequence === "silent" && isCalled(row);
  return html(
    "span",
    { class: `call ${call}${isDecoy ? " decoy" : ""}` },
    words(call),
    isDecoy && " (decoy)",
  );
}

const WRITERS = {
  gene: (name) => html("b", {}, geneLink(name)),
  text: (text) => html("span", { title: text.length > 28 ? text : null }, shortened(text, 28)),
  prose: String,
  words: (text) => words(text).replace(/,(?! )/g, ", "),
  call: callBadge,
  plain: String,
  count,
  percent,
  number: figures,
  decimal: (value) => value.toFixed(2),
  probability: (value) =>
    value >= 0.995 ? ">0.99" : value > 0 && value < 0.005 ? "<0.01" : value.toFixed(2),
  fold: (value) => `${figures(Number(value.toPrecision(2)))}×`,
  chance,
  power: powerOfTen,
  signed: (value) => value.toFixed(1),
};
const TEXT_KINDS = ["gene", "text", "prose", "words", "call"];

/**
 * `more` may have `bounds` (the keys of an interval), `parts` (the keys that are exported in its
 * place), `write`, `sortKey`, `when` (whether it applies now), `isLowFirst` (the low end is the interesting
 * one) and `isExtra` (shown on request).
 */
const column = (key, title, kind, meaning, more = {}) => ({ key, title, kind, meaning, ...more });
const extra = (...columns) => columns.map((each) => ({ ...each, isExtra: true }));
const LOW_FIRST = { isLowFirst: true };

const CALL_BY_QVALUE =
  `Driver is q < ${DATA.limits.driver}, and potential driver q < ${DATA.limits.potential_driver}. ` +
  "Not significant does not mean passenger: a rare driver needs a large cohort.";

const GENE = column("gene", "Gene", "gene", "The gene. A link opens its view.");
const CHANGE = column(
  "mutation",
  "Change",
  "text",
  "* is a stop, fs a frameshift and = silent; c. marks a splice site.",
);
const PLACE = column("place", "Position", "text", "Chromosome, position and bases, on the forward strand.", {
  parts: ["chrom", "pos", "ref", "alt"],
});
const OBSERVED = column("observed", "Patients", "count", "The number of patients who have the change.");
const SHARE = column("share", "Share", "percent", "Their share of the patients sequenced there.", {
  parts: ["patients", "share"],
});
const PVALUE = column(
  "pvalue",
  "p-value",
  "chance",
  "The chance of such evidence without selection.",
  LOW_FIRST,
);
const QVALUE = column(
  "qvalue",
  "q-value",
  "chance",
  "The expected share of false calls in a list that ends here.",
  LOW_FIRST,
);
const LIKELINESS = column(
  "likeliness_z",
  "Likeliness Z",
  "signed",
  "Below 0, the codon's changes are ones that the background seldom makes. Given for codons changed in 3 or more patients.",
  LOW_FIRST,
);
const ENTROPY = column(
  "entropy_z",
  "Entropy Z",
  "signed",
  "Below 0, the codon shows fewer different amino acids than expected. For missense changes that hints at a gain of function; for a stop it does not.",
  LOW_FIRST,
);
const COEFFICIENT = column(
  "eap",
  "Tail coefficient",
  "percent",
  "The extreme-value selection coefficient: the share of patients with the site's commonest substitution, estimated under the fitted tail, with its 95% credible interval.",
  { bounds: ["credible_lower", "credible_upper"] },
);
