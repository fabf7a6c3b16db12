// Looking up a patient or a sample. A patient has a row for each cancer type.

const STATUS = {
  driver: "driver",
  own: "driver in their own type",
  pool: "driver in the pool only",
  none: "no driver called",
  out: "left out",
};

const namesOf = (changes) => distinct(changes.map(({ gene, mutation }) => `${gene} ${mutation}`));

/** Everyone who is known, with their samples and the drivers that the pool and their type call. */
const tumours = remembered(() => {
  const found = new Map();
  const tumourOf = ({ patient, cancer_type }) => {
    const key = `${patient}\t${cancer_type}`;
    if (!found.has(key)) found.set(key, { patient, cancer_type, sampled: [], pooled: [], own: [] });
    return found.get(key);
  };
  for (const row of TABLES.samples?.rows ?? []) tumourOf(row).sampled.push(row);
  for (const row of TABLES.patients.rows) tumourOf(row)[row.group === POOLED ? "pooled" : "own"].push(row);
  // The pool lists a change once for each patient, though two of their tumours may share it.
  const byPatient = Map.groupBy(rowsOf("patients", POOLED), (row) => row.patient);
  for (const { patient, own, pooled } of found.values()) {
    const others = own.length
      ? (byPatient.get(patient) ?? []).filter((row) => row.cancer_type !== own[0].cancer_type)
      : [];
    pooled.push(...others.filter((row) => namesOf(own).includes(namesOf([row])[0])));
  }
  return [...found.values()];
});

/** A tumour as this group sees it: its drivers here, and those that only the other fit calls. */
class Tumour {
  constructor(tumour, group) {
    Object.assign(this, tumour, { group });
    [this.here, this.there] = group === POOLED ? [this.pooled, this.own] : [this.own, this.pooled];
  }

  get samples() {
    return pluck(this.sampled, "sample").join(", ");
  }

  get drivers() {
    return namesOf(this.here).join(", ");
  }

  get other_drivers() {
    const known = namesOf(this.here);
    return namesOf(this.there)
      .filter((name) => !known.includes(name))
      .join(", ");
  }

  get verdict() {
    if (this.here.length) return "driver";
    if (this.there.length) return this.group === POOLED ? "own" : "pool";
    return this.sampled.every((sample) => sample.left_out) ? "out" : "none";
  }

  get status() {
    return STATUS[this.verdict];
  }

  get note() {
    const out = this.sampled.filter((sample) => sample.left_out);
    const reason = ({ sample, left_out }) =>
      `${this.verdict === "out" ? "" : `${sample} left out: `}${words(left_out)}`;
    return distinct(
      [this.sampled.some((sample) => sample.hypermutated) && "hypermutated", ...out.map(reason)].filter(
        Boolean,
      ),
    ).join("; ");
  }
}

const tumoursIn = remembered((group) =>
  tumours()
    .filter(({ cancer_type }) => group === POOLED || cancer_type === group)
    .map((tumour) => new Tumour(tumour, group)),
);

/** The whole name of a patient or a sample; a barcode may stop anywhere after the patient's part. */
function namesPerson(text) {
  const wanted = text.toUpperCase();
  return ({ patient, sampled }) =>
    patient.toUpperCase() === wanted ||
    sampled.some(({ sample }) => {
      const name = sample.toUpperCase();
      return name === wanted || (name.startsWith(wanted) && wanted.startsWith(`${patient.toUpperCase()}-`));
    });
}

function tumourTest(query) {
  const [isNamed, isMatch] = [namesPerson(query), searchTest(query)];
  const isOfType = ({ cancer_type }) => cancer_type?.toUpperCase() === query.toUpperCase();
  return (tumour) =>
    isNamed(tumour) || isOfType(tumour) || tumour.here.some(isMatch) || tumour.there.some(isMatch);
}

function whyNobody(query, rows) {
  if (!query || rows.some(tumourTest(query))) return "";
  const [elsewhere] = tumours().filter(namesPerson(query));
  if (elsewhere) {
    const type = elsewhere.cancer_type ? ` has ${elsewhere.cancer_type}, and` : "";
    return [
      `${elsewhere.patient}${type} is not in ${groupName()}. `,
      link({ group: "" }, "Look among all cancer types."),
    ];
  }
  const [first] = termsOf(query);
  if (first && referenceGene(first))
    return absenceOf(first) || `Nobody in ${groupName()} has ${query} as a called driver.`;
  if (TABLES.samples) return `Unknown: no patient or sample of this cohort is named ${query}.`;
  return `${query} has no called driver, or is unknown. Give driver-report the cohort file to tell which.`;
}

const withVerdict =
  (...verdicts) =>
  (tumour) =>
    verdicts.includes(tumour.verdict);

listing("patients", {
  title: "patients",
  columns: [
    column("patient", "Patient", "text", "A patient with tumours of two cancer types has a row for each."),
    column(
      "status",
      "Finding",
      "words",
      "No driver called means only that: a rare driver, or one of a kind that is not scored, goes unseen.",
    ),
    column("cancer_type", "Cancer type", "text", "The type of this tumour."),
    column("drivers", "Drivers", "prose", "Its mutations that are called driver in the chosen group."),
    column(
      "other_drivers",
      "Only in their own type",
      "prose",
      "Mutations that are called driver within the tumour's type, and not in the pool.",
      {
        when: () => GROUPS.size > 1 && chosenGroup() === POOLED,
      },
    ),
    column(
      "other_drivers",
      "Only in the pool",
      "prose",
      "Mutations that are called driver in all types together, and not within this one.",
      {
        when: () => chosenGroup() !== POOLED,
      },
    ),
    column("note", "Note", "words", "Whether a sample is hypermutated, or why it was left out."),
    ...extra(column("samples", "Samples", "prose", "The samples of this patient and type.")),
  ],
  rows: () => tumoursIn(chosenGroup()),
  hint: "Patient, sample or driver",
  pageSize: 10,
  filters: {
    "": ["Everyone"],
    driver: ["With a driver", withVerdict("driver")],
    ...(GROUPS.size > 1 && {
      other: ["With a driver only in their type, or only in the pool", withVerdict("own", "pool")],
    }),
    none: ["With no driver called", withVerdict("none")],
    out: ["Left out", withVerdict("out")],
  },
  test: tumourTest,
  whyNone: whyNobody,
  remark: (rows) => {
    const patients = new Set(pluck(rows, "patient")).size;
    const out = rows.filter(withVerdict("out")).length;
    return [
      patients < rows.length &&
        `These ${count(rows.length)} rows are of ${several(patients, "patient")}, since some have tumours of several types.`,
      out > 0 && out < rows.length && `Left out of the analysis: ${count(out)} of them.`,
    ]
      .filter(Boolean)
      .join(" ");
  },
});
