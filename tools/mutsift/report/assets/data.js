// The page's tables, as packing.py and page_tables.py lay them out.

const DATA = JSON.parse(byId("data").textContent);
const POOLED = DATA.groups[0].group;
const GROUPS = new Map(DATA.groups.map((group) => [group.group, group]));
const TABLES = {};

function expanded(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = letters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

/** From all the first bytes, then all the second ones, to one number after another. */
function interleaved(planes, size) {
  const [bytes, length] = [new Uint8Array(planes.length), planes.length / size];
  for (let plane = 0; plane < size; plane += 1) {
    for (let at = 0; at < length; at += 1) bytes[at * size + plane] = planes[plane * length + at];
  }
  return bytes.buffer;
}

async function unpackColumn({ type, cells, labels }) {
  const [buffer, texts] = await Promise.all([
    expanded(cells).arrayBuffer(),
    labels && expanded(labels).json(),
  ]);
  const Numbers = globalThis[`${type}Array`];
  const isInOrder = type.startsWith("Float") || Numbers.BYTES_PER_ELEMENT === 1;
  return {
    cells: new Numbers(isInOrder ? buffer : interleaved(new Uint8Array(buffer), Numbers.BYTES_PER_ELEMENT)),
    labels: texts,
  };
}

/** Rows hold only their number and read the columns on demand, so that a million are cheap. */
class Table {
  constructor(length, columns) {
    Object.assign(this, { length, columns });
    this.Row = class {
      constructor(at) {
        this.at = at;
      }

      /** Single precision is written with the fewest digits that give it back, as in the files. */
      exact(key) {
        const value = this[key];
        if (value === null || !(columns[key]?.cells instanceof Float32Array)) return value;
        const shorter = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)));
        return shorter.find((each) => Math.fround(each) === value);
      }
    };
    for (const [key, { cells, labels }] of Object.entries(columns)) {
      if (labels) this.derive(key, ({ at }) => labels[cells[at]] ?? null);
      else this.derive(key, ({ at }) => (at >= cells.length || Number.isNaN(cells[at]) ? null : cells[at]));
    }
    this.inGroup = remembered((group) => this.where("group", group));
  }

  derive(key, read) {
    Object.defineProperty(this.Row.prototype, key, {
      get() {
        return read(this);
      },
    });
  }

  get rows() {
    return (this.everyRow ??= Array.from({ length: this.length }, (_, at) => new this.Row(at)));
  }

  where(key, value) {
    const { cells, labels } = this.columns[key];
    const [wanted, rows] = [labels ? labels.indexOf(value) : value, []];
    if (labels && wanted < 0) return rows;
    for (let at = 0; at < cells.length; at += 1) if (cells[at] === wanted) rows.push(new this.Row(at));
    return rows;
  }
}

const has = (name, key) => key in (TABLES[name]?.columns ?? {});
const rowsOf = (name, group = chosenGroup()) => TABLES[name]?.inGroup(group) ?? [];
const keyed = (rows, key) => new Map(rows.map((row) => [key(row), row]));
const shareOf = (key) => (row) => (row.patients && row[key] !== null ? row[key] / row.patients : null);

const referenceByName = remembered((isLoose) =>
  keyed(TABLES.reference.rows, ({ gene }) => (isLoose ? gene.toUpperCase() : gene)),
);
const referenceGene = (name) =>
  referenceByName(false).get(name) ?? referenceByName(true).get(name.toUpperCase());

/** A cancer type without a fit of its own in the page is taken to have the pool's panels. */
function isSequenced(gene) {
  const own = rowsOf("sequenced");
  const listed = own.length ? own : rowsOf("sequenced", POOLED);
  return !listed.length || listed.some((row) => row.gene_row === gene.at);
}

/** A change at a splice site is named by its coding base. */
function codonOf({ name, number, gene }) {
  return name.startsWith("p.") ? number : Math.floor((number - 1) / 3) + referenceGene(gene).first_codon;
}

/** Gives each change a column of its row in another table. */
function borrow(source, columns, keyOf) {
  if (!TABLES[source]) return;
  const rows = remembered((group) => Map.groupBy(rowsOf(source, group), keyOf));
  for (const key of columns) {
    TABLES.changes.derive(key, (row) => rows(row.group).get(keyOf(row))?.[0][key] ?? null);
  }
}

function completeChanges(changes) {
  changes.derive("mutation", ({ name, number }) => name.replace(DATA.coding.numberMark, number));
  changes.derive("transcript", ({ gene }) => referenceGene(gene)?.transcript ?? null);
  changes.derive("codon", codonOf);
  const isAtCodon = (row) => !("consequence" in row) || /missense|nonsense|_lost/.test(row.consequence);
  borrow("entropy", ["likeliness_z", "entropy_z"], (row) => isAtCodon(row) && `${row.gene} ${row.codon}`);
  const place = (row) => (has("changes", "pos") ? `${row.pos} ${row.alt}` : "");
  borrow(
    "selection",
    ["eap", "credible_lower", "credible_upper"],
    (row) => `${row.gene} ${row.mutation} ${place(row)}`,
  );
}

async function unpackTables() {
  const each = (entries, work) =>
    Promise.all(Object.entries(entries).map(async ([key, one]) => [key, await work(one)]));
  const unpack = async ({ length, columns }) =>
    new Table(length, Object.fromEntries(await each(columns, unpackColumn)));
  Object.assign(TABLES, Object.fromEntries(await each(DATA.tables, unpack)));
  for (const [name, table] of Object.entries(TABLES)) {
    for (const [key, carriers] of [
      ["share", "observed"],
      ["mutated_share", "mutated_patients"],
      ["driver_share", "driver_patients"],
    ]) {
      if (has(name, carriers) && has(name, "patients")) table.derive(key, shareOf(carriers));
    }
    if (has(name, "pos"))
      table.derive("place", (row) => row.pos && `${row.chrom}:${row.pos} ${row.ref}>${row.alt}`);
  }
  if (TABLES.changes) completeChanges(TABLES.changes);
  TABLES.entropy?.derive("mutation", (row) => `${row.amino_acid}${row.codon}`);
}
