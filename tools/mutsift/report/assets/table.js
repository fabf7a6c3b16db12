// A table that can be searched, filtered, sorted, paged and saved. Its state is in the address.

const collator = new Intl.Collator("en", { numeric: true });

function sorted(rows, { key, kind, sortKey = key }, direction) {
  const value = (row) => (kind === "call" ? CALLS.indexOf(row.call) : (row[sortKey] ?? null));
  const compare = ([a], [b]) => {
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
  };
  return rows
    .map((row) => [value(row), row])
    .sort(compare)
    .map(([, row]) => row);
}

const cellClass = ({ kind }) => (kind === "prose" ? "prose" : TEXT_KINDS.includes(kind) ? "text" : "number");

function bodyCell(each, row) {
  const write = each.write ?? WRITERS[each.kind];
  const [value, low, high] = [each.key, ...(each.bounds ?? [])].map((key) => row[key] ?? null);
  const interval = (high ?? null) !== null && html("small", {}, ` ${write(low)}–${write(high)}`);
  return html(
    "td",
    { class: cellClass(each), "data-key": each.key },
    value !== null && [write(value, row), interval],
  );
}

/** The table's controls are made once and then only updated, which keeps the keyboard's focus. */
class Listing {
  constructor(name, settings) {
    const defaults = { pageSize: 12, filters: {}, test: searchTest, whyNone: whyNoRow, remark: () => "" };
    Object.assign(this, { name, ...defaults, ...settings });
    const button = (text, by) =>
      html(
        "button",
        { onclick: ({ target }) => target.ariaDisabled !== "true" && this.set("page", this.page + by) },
        text,
      );
    this.search = html("input", {
      type: "search",
      placeholder: this.hint,
      "aria-label": this.hint,
      oninput: () => this.set("find", this.search.value, { replaces: true }),
    });
    this.filter = html("select", {
      "aria-label": "Which rows",
      onchange: () => this.set("show", this.filter.value),
    });
    this.widen = html("input", {
      type: "checkbox",
      onchange: () => this.set("columns", this.widen.checked ? "all" : ""),
    });
    [this.previous, this.next] = [button("Previous", -1), button("Next", 1)];
    this.range = html("span", { class: "range", role: "status" });
    [this.head, this.body, this.foot, this.glossary] = ["tr", "tbody", "div", "dl"].map((tag) => html(tag));
    this.headings = new Map(this.columns.map((each) => [each, this.heading(each)]));
  }

  get(key) {
    return chosen(`${this.name}.${key}`);
  }

  set(key, value, how) {
    go({ [`${this.name}.${key}`]: value }, how);
  }

  heading(each) {
    const [first, second] = TEXT_KINDS.includes(each.kind) || each.isLowFirst ? ["", "-"] : ["-", ""];
    const onclick = () =>
      this.set("sort", (this.get("sort") === first + each.key ? second : first) + each.key);
    return html(
      "th",
      { class: cellClass(each), "data-key": each.key, title: each.meaning },
      html("button", { onclick }, each.title),
    );
  }

  mount(place) {
    const choices = Object.entries(this.filters).map(([value, [text]]) => html("option", { value }, text));
    show(this.filter, choices);
    const keys = () =>
      distinct([
        "group",
        ...this.present.flatMap(({ key, parts, bounds }) => parts ?? [key, ...(bounds ?? [])]),
      ]);
    const saving = saveButton("TSV", `the table of ${this.title}`, () =>
      saveTable(
        this.fileName?.() ?? this.name,
        keys().filter((key) => key in (this.all[0] ?? {})),
        this.found,
      ),
    );
    const widening =
      this.columns.some(({ isExtra }) => isExtra) && html("label", {}, this.widen, " All columns");
    const pager = html("div", { class: "pager" }, this.range, this.previous, this.next, saving);
    show(
      place,
      html(
        "div",
        { class: "controls" },
        this.hint && this.search,
        choices.length > 0 && this.filter,
        widening,
        pager,
      ),
      html(
        "div",
        { class: "scroll" },
        html("table", { class: "listing" }, html("thead", {}, this.head), this.body),
      ),
      this.foot,
      html("details", { class: "glossary" }, html("summary", {}, "What the columns mean"), this.glossary),
    );
  }

  /** All the rows that the reader's search and filter leave, in the chosen order. */
  choose() {
    const query = this.get("find").trim();
    this.all = this.rows();
    this.present = this.columns.filter(({ key, when = () => true }) => key in (this.all[0] ?? {}) && when());
    this.filter.value = Object.hasOwn(this.filters, this.get("show")) ? this.get("show") : "";
    const tests = [this.filters[this.filter.value]?.[1], query && this.test(query)].filter(Boolean);
    const rows = tests.reduce((left, test) => left.filter(test), this.all);
    const by = this.present.find(({ key }) => key === this.get("sort").replace(/^-/, ""));
    const direction = this.get("sort").startsWith("-") ? -1 : 1;
    for (const [each, heading] of this.headings) {
      heading.ariaSort = each !== by ? null : direction > 0 ? "ascending" : "descending";
    }
    this.found = by ? sorted(rows, by, direction) : rows;
  }

  draw(place) {
    if (!place.firstChild) this.mount(place);
    this.choose();
    const { found, pageSize } = this;
    if (this.search.value !== this.get("find")) this.search.value = this.get("find");
    this.widen.checked = this.get("columns") === "all";
    const pages = Math.ceil(found.length / pageSize);
    this.page = clamp(parseInt(this.get("page"), 10) || 1, 1, pages);
    const [start, end] = [(this.page - 1) * pageSize, Math.min(this.page * pageSize, found.length)];
    this.range.textContent = found.length
      ? `${count(start + 1)}–${count(end)} of ${count(found.length)}`
      : "";
    // A truly disabled button would lose the focus.
    [this.previous.ariaDisabled, this.next.ariaDisabled] = [this.page <= 1, this.page >= pages];
    this.previous.hidden = this.next.hidden = pages < 2;

    const shown = this.present.filter(({ isExtra }) => this.widen.checked || !isExtra);
    const headings = shown.map((each) => this.headings.get(each));
    if (pluck(headings, "textContent").join("") !== this.head.textContent) show(this.head, headings);
    show(
      this.body,
      found.slice(start, end).map((row) =>
        html(
          "tr",
          {},
          shown.map((each) => bodyCell(each, row)),
        ),
      ),
    );
    show(
      this.glossary,
      this.present.map(({ title, meaning }) => [html("dt", {}, title), html("dd", {}, meaning)]),
    );
    const reason = () =>
      this.whyNone(this.get("find").trim(), this.all) || (this.all.length ? "No row matches." : this.empty());
    const remark = this.remark(found, this.all);
    show(this.foot, !found.length && verdict(reason()), remark && note(remark));
    this.onDraw?.(found);
  }
}

/** Puts a table in the element `<name>-table`. `filters` has `[text, test]` by its word in the address. */
function listing(name, { reads = ["group"], ...settings }) {
  const table = new Listing(name, {
    empty: () => `There are no ${settings.title} in ${groupName()}.`,
    ...settings,
  });
  const own = ["find", "show", "sort", "page", "columns"].map((key) => `${name}.${key}`);
  part(`${name}-table`, [...reads, ...own], (place) => table.draw(place));
}

/** Says which of these rows lack their scores, so that an empty cell is not taken for a result. */
function scoresRemark(rows, isScored, file) {
  const scored = rows.reduce((sum, row) => sum + isScored(row), 0);
  if (scored === rows.length) return "";
  return (
    `To keep the page small, ${count(scored)} of these ${count(rows.length)} rows have their scores here: ` +
    `all that are called, and the next strongest. The others show their counts; ${file} has everything.`
  );
}
