// The address holds all that the reader has chosen. Each part of the page is redrawn from it.

const PARTS = [];
const A4_WIDTH = 700;
let address = new URLSearchParams(location.hash.slice(1));
let isPrinting = false;
let drawnWidth = 0;

const chosen = (key) => address.get(key) ?? "";
const chosenGroup = () => (GROUPS.has(chosen("group")) ? chosen("group") : POOLED);
const groupName = () => (chosenGroup() === POOLED ? "this cohort" : chosenGroup());
const pageWidth = () => drawnWidth;

/** If the page has this element, `draw` fills it whenever a key in `reads`, or "width", changes. */
function part(id, reads, draw) {
  if (byId(id)) PARTS.push({ place: byId(id), reads, draw });
}

function refresh(parts = PARTS) {
  // A hidden frame has no width.
  drawnWidth = isPrinting ? A4_WIDTH : Math.max(byId("overview").clientWidth, 280);
  for (const each of parts) {
    const state = JSON.stringify(each.reads.map((key) => (key === "width" ? drawnWidth : chosen(key))));
    if (state !== each.state) each.draw(each.place);
    each.state = state;
  }
}

const scrollToView = () =>
  document.querySelector(`section#${CSS.escape(chosen("view") || "overview")}`)?.scrollIntoView();

/** New rows start on their first page, and what was looked up in one gene is not sought in the next. */
function outdates(changed, key) {
  const [table, setting] = key.split(".");
  if (changed === "gene" && table === "gene") return ["find", "codon", "page"].includes(setting);
  return setting === "page" && ["group", `${table}.find`, `${table}.show`, `${table}.sort`].includes(changed);
}

/** An empty value removes a key. Typing `replaces` the last step, so that Back skips the letters. */
function go(changes, { replaces = false } = {}) {
  const changed = Object.keys(changes).filter((key) => String(changes[key]) !== chosen(key));
  for (const key of [...address.keys()])
    if (changed.some((other) => outdates(other, key))) address.delete(key);
  for (const [key, value] of Object.entries(changes)) {
    if (value) address.set(key, value);
    else address.delete(key);
  }
  if (changed.length) history[replaces ? "replaceState" : "pushState"](null, "", `#${address}`);
  refresh();
  if ("view" in changes) scrollToView();
}

/** A link changes only the keys that it names; opened in a new tab, it keeps the cancer type. */
function link(changes, ...content) {
  const kept = chosenGroup() === POOLED ? {} : { group: chosenGroup() };
  return html("a", { href: `#${new URLSearchParams({ ...kept, ...changes })}` }, content);
}

const geneLink = (gene) => (byId("gene") ? link({ gene, view: "gene" }, gene) : gene);

function followAddress() {
  addEventListener("click", (event) => {
    const target = event.target.closest("a[href^='#']");
    if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(Object.fromEntries(new URLSearchParams(target.getAttribute("href").slice(1))));
  });
  addEventListener("popstate", () => {
    const view = chosen("view");
    address = new URLSearchParams(location.hash.slice(1));
    refresh();
    if (chosen("view") !== view) scrollToView();
  });
  addEventListener("resize", () => refresh());
  for (const name of ["beforeprint", "afterprint"]) {
    addEventListener(name, () => {
      isPrinting = name === "beforeprint";
      refresh();
    });
  }
}

/** Section by section, so that the top of the page answers while the rest is drawn. */
async function drawFirst() {
  // A bare address of a gene means its view.
  if (chosen("gene") && !chosen("view")) address.set("view", "gene");
  const wanted = chosen("view");
  for (const section of document.querySelectorAll("section")) {
    refresh(PARTS.filter(({ place }) => section.contains(place)));
    if (section.id === wanted) scrollToView();
    await new Promise((resume) => setTimeout(resume));
  }
}
