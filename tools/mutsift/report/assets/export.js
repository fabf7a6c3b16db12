// Taking tables and figures out of the page.

// A 700-pixel figure then prints at 300 dpi across A4.
const PNG_SCALE = 3;
// As in io/tsv.py: a spreadsheet would run or unquote such a cell. A lone "-" is an allele.
const FORMULA_START = /^(?=[=+@"]|-.)/;

function save(name, ending, blob) {
  const stem = ["mutsift", name, chosenGroup()].join("_").replace(/[^\p{L}\p{N}_-]+/gu, "-");
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `${stem}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function cellText(row, key) {
  const value = (row.exact ? row.exact(key) : row[key]) ?? "";
  if (typeof value !== "string") return String(value).replace("Infinity", "inf");
  return value.replace(/[\x00-\x1f]/g, " ").replace(FORMULA_START, "'");
}

function saveTable(name, keys, rows) {
  const lines = [keys, ...rows.map((row) => keys.map((key) => cellText(row, key)))];
  save(
    name,
    "tsv",
    new Blob(
      lines.map((cells) => `${cells.join("\t")}\n`),
      { type: "text/tab-separated-values" },
    ),
  );
}

/** Charts carry their style in attributes, so the file needs nothing of the page. */
const svgText = (chart) => new XMLSerializer().serializeToString(chart).replace(/[\x00-\x08\x0b-\x1f]/g, " ");

const saveSvg = (name, chart) => save(name, "svg", new Blob([svgText(chart)], { type: "image/svg+xml" }));

async function savePng(name, chart) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(svgText(chart))}` });
  await image.decode();
  const canvas = html("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => save(name, "png", blob));
}

const saveButton = (format, what, onclick) =>
  html("button", { class: "save", "aria-label": `Save ${what} as ${format}`, onclick }, format);

/** A chart over its caption and its buttons. `name` goes into the names of its files. */
function figure(name, chart, title, caption = "") {
  filled(chart, { "aria-label": title });
  const buttons = [
    saveButton("SVG", title, () => saveSvg(name, chart)),
    saveButton("PNG", title, () => savePng(name, chart)),
  ];
  return html(
    "figure",
    { "data-name": name, style: `width: ${Math.max(chart.getAttribute("width"), halfWidth())}px` },
    html("figcaption", {}, html("h3", {}, title), buttons),
    chart,
    caption && note(caption),
  );
}

const gallery = (...content) => html("div", { class: "gallery" }, content);
