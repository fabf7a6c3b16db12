// Search by whole names, in the spellings that papers and reports use.

const ONE_LETTER = Object.fromEntries(
  (
    "ALA:A ARG:R ASN:N ASP:D CYS:C GLN:Q GLU:E GLY:G HIS:H ILE:I LEU:L LYS:K MET:M PHE:F PRO:P " +
    "SER:S THR:T TRP:W TYR:Y VAL:V TER:*"
  )
    .split(" ")
    .map((pair) => pair.split(":")),
);
// The words of HGVS come first, or DELINSERT... would lose its "SER".
const SPELT_OUT = new RegExp(`DELINS|DEL|INS|DUP|${Object.keys(ONE_LETTER).join("|")}`, "g");
const DESCRIBED_BY = ["consequence", "flags", "role", "evidence", "class", "reason", "location", "labels"];
const LIKE_A_CHANGE = /^(\d|[A-Z*]\d+($|[A-Z*=?_]($|[^0-9]|\d+[A-Z]{3})))|^[CG]\./;

const bareName = (mutation) => mutation.replace(/^p\./, "");

/** In capitals, and without "p.": Val600Glu gives V600E, and p.(Trp288CysfsTer12) W288FS. */
const plainSpelling = (text) =>
  text
    .toUpperCase()
    .replace(/^P\.|[()]/g, "")
    .replace(SPELT_OUT, (word) => ONE_LETTER[word] ?? word)
    .replace(/(\d)[A-Z]?FS.*/, "$1FS")
    .replace(/(\d)X$/, "$1*")
    .replace(/(\d(?:DEL|DUP))(?!INS)[A-Z]+$/, "$1")
    .replace(/^([A-Z])(\d+)\1$/, "$1$2=");

const termsOf = (query) => query.split(/[\s:,;]+/).filter(Boolean);

/** A residue or a number finds all the changes that start there; any other name must be whole. */
function namesChange(term) {
  const wanted = plainSpelling(term);
  const [isResidue, digits] = [/^[A-Z*]?\d+$/.test(wanted), wanted.match(/[1-9]\d*/)?.[0]];
  const number = Number(digits);
  return (row) => {
    // The number alone rules out nearly every row, and costs far less than the name.
    if ((row.number ?? number) !== number) return false;
    const name = bareName(row.mutation ?? "").toUpperCase();
    if (!isResidue) return name === wanted;
    return name.match(wanted === digits ? /\d+/ : /^[A-Z*]\d+/)?.[0] === wanted;
  };
}

/** Whether a row has this gene, this change or this word. Only what the term could be is tried. */
function termTest(term) {
  const [gene, word] = [referenceGene(term)?.gene, term.toLowerCase()];
  const says = (text) =>
    text
      .toLowerCase()
      .split(/[^a-z0-9]+/)
      .concat(text)
      .includes(word);
  const labelsOf = (key) => Object.values(TABLES).flatMap(({ columns }) => columns[key]?.labels ?? []);
  const wordTests = DESCRIBED_BY.map((key) => [key, new Set(labelsOf(key).filter(says))])
    .filter(([, texts]) => texts.size)
    .map(
      ([key, texts]) =>
        (row) =>
          texts.has(row[key]),
    );
  const tests = [
    gene && ((row) => row.gene === gene),
    /[1-9]/.test(term) && namesChange(term),
    ...wordTests,
  ].filter(Boolean);
  return (row) => tests.some((test) => test(row));
}

function searchTest(query) {
  const tests = termsOf(query).map(termTest);
  return (row) => tests.every((test) => test(row));
}

const genesStartingWith = (start, most) =>
  pluck(TABLES.reference.rows, "gene")
    .filter((gene) => gene.toUpperCase().startsWith(start.toUpperCase()))
    .sort()
    .slice(0, most);

/** Why a gene can have no row, or "" if it could have one. */
function absenceOf(name) {
  const gene = referenceGene(name);
  if (!gene) {
    const alike = genesStartingWith(name, 5);
    const hint = alike.length ? ` Names that start like it: ${alike.join(", ")}.` : "";
    return `${name} is not among the ${count(TABLES.reference.length)} genes of the reference, so nothing is known of it here.${hint}`;
  }
  if (!isSequenced(gene)) return `${gene.gene} is outside the panel: it was not sequenced in ${groupName()}.`;
  if (!TABLES.genes || rowsOf("genes").some((row) => row.gene === gene.gene)) return "";
  return DATA.isPartial
    ? `${gene.gene} was not asked about.`
    : `${gene.gene} has no coding mutation in ${groupName()}.`;
}

/** For a search that found nothing among `rows`. */
function whyNoRow(query, rows) {
  const [first] = termsOf(query);
  if (!first || (!referenceGene(first) && rows.some(termTest(first)))) return "";
  return (referenceGene(first) || !LIKE_A_CHANGE.test(plainSpelling(first))) && absenceOf(first);
}
