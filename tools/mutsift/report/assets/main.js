// The header: the choice of cancer type, and the search for anything. Then the page starts.

const MOST_SUGGESTIONS = 12;

/** The address that answers a search: a gene and its change, a cancer type, a patient or a change. */
function destination(query) {
  const [first, ...rest] = termsOf(query);
  const group = [...GROUPS.keys()].find((name) => name.toUpperCase() === query.toUpperCase());
  const people = byId("patients") ? tumours().filter(namesPerson(query)) : [];
  const gene = { gene: referenceGene(first)?.gene ?? first, "gene.find": rest.join(" "), view: "gene" };
  if (referenceGene(first)) return gene;
  if (group) return { group, view: "overview" };
  if (people.length) {
    const isHere = people.some(({ cancer_type }) => cancer_type === chosenGroup());
    return { ...(!isHere && { group: "" }), "patients.find": query, "patients.show": "", view: "patients" };
  }
  if (query in DATA.types) return { "types.find": query, view: "types" };
  if (rowsOf("changes").some(termTest(first)))
    return { "mutations.find": query, "mutations.show": "", view: "mutations" };
  // Patients' names have dashes and long numbers more often than genes' do.
  return byId("patients") && /[-_]\d\d|\d{5}/.test(first)
    ? { "patients.find": query, view: "patients" }
    : gene;
}

function listenToHeader() {
  byId("finder")?.addEventListener("submit", (event) => {
    event.preventDefault();
    const query = byId("find").value.trim();
    if (termsOf(query).length) go(destination(query));
  });
  byId("find")?.addEventListener("input", ({ target, inputType }) => {
    // Picking a suggestion is no typing, and means "go".
    const isPicked = [undefined, "insertReplacementText"].includes(inputType) && referenceGene(target.value);
    if (isPicked) return go(destination(target.value));
    const genes = target.value.trim() ? genesStartingWith(target.value.trim(), MOST_SUGGESTIONS) : [];
    return show(
      byId("suggestions"),
      genes.map((value) => html("option", { value })),
    );
  });
  byId("group")?.addEventListener("change", ({ target }) =>
    go({ group: target.value === POOLED ? "" : target.value }),
  );
}

part("overview", ["group"], () => {
  if (byId("group")) byId("group").value = chosenGroup();
  for (const block of document.querySelectorAll("[data-group]"))
    block.hidden = block.dataset.group !== chosenGroup();
  for (const name of document.querySelectorAll(".group-name"))
    name.textContent = chosenGroup() === POOLED ? "" : `in ${chosenGroup()}`;
  const isLost = chosen("group") && chosen("group") !== chosenGroup();
  const cause = Object.hasOwn(DATA.types, chosen("group"))
    ? "counts in the pool only"
    : "is no cancer type of this cohort";
  show(
    byId("notice"),
    isLost && html("p", { class: "worries" }, `${chosen("group")} ${cause}, so the whole cohort is shown.`),
  );
});

async function start() {
  await unpackTables();
  followAddress();
  listenToHeader();
  await drawFirst();
  document.body.removeAttribute("aria-busy");
}

// The newest thing that the scripts need.
if (Map.groupBy) start();
else
  show(
    byId("notice"),
    html("p", { class: "worries" }, "The tables and figures need a browser from 2024 or later."),
  );
