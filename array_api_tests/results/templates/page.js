"use strict";
// Text from a report only ever reaches the page as a text node.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const lines = (numbers) => numbers.map((number) => data.strings[number]).join("\n");

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// From the gravest kind of result to the mildest.
const KINDS = {
  must: { mark: "✗", words: "failed as must" },
  other: { mark: "△", words: "failed at other levels" },
  blocked: { mark: "⊘", words: "blocked" },
  passed: { mark: "✓", words: "passed" },
  skipped: { mark: "", words: "skipped" },
};
const FAULTS = ["must", "other", "blocked"];

// A result that passed with nothing to add is only the number of its clause; see page.py.
function unpack(packed) {
  const [clause, outcomeNumber, note = [], dtypes, message, repro, known] = [packed].flat();
  const [name, level, says, link] = data.clauses[clause].map((number) => data.strings[number]);
  const outcome = data.strings[outcomeNumber] ?? "passed";
  const kind = !repro ? outcome : level === "must" ? "must" : "other";
  return { name, level, says, link, outcome, kind, note, dtypes, message, repro, known };
}

const apis = data.apis.map(([name, chapter, packed]) => {
  const cells = packed.map((results) => results.map(unpack));
  const clauses = new Set(cells.flat().map((result) => `${name}/${result.name}`));
  return { name, chapter, cells, words: [name, chapter, ...clauses].join(" ").toLowerCase() };
});

const ofKind = (results, kind) => results.filter((result) => result.kind === kind);
const tally = (results) =>
  Object.entries(KINDS)
    .map(([kind, { mark, words }]) => ({ kind, mark, words, count: ofKind(results, kind).length }))
    .filter(({ count }) => count);
const inWords = (results) => tally(results).map(({ count, words }) => `${count} ${words}`).join(", ");

function cell(api, [library], results) {
  if (!results.length) return element("td", { className: "quiet" }, "not run");
  const counts = tally(results);
  const faults = counts.filter(({ kind }) => FAULTS.includes(kind));
  const label = faults.map(({ mark, count }) => `${mark} ${count}`).join(" ") || counts[0].mark || "skipped";
  const href = `#${new URLSearchParams({ api: api.name, library })}`;
  const ariaLabel = `${api.name} in ${library}: ${inWords(results)}`;
  return element("td", {}, element("a", { href, ariaLabel, title: ariaLabel, className: counts[0].kind }, label));
}

function drawMatrix() {
  const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const level = byId("level").value;
  const chapters = new Map();
  let shown = 0;
  for (const api of apis.filter(({ words }) => terms.every((term) => words.includes(term)))) {
    const cells = api.cells.map((results) => results.filter((result) => !level || result.level === level));
    if (!cells.flat().some((result) => !byId("only-failures").checked || result.repro)) continue;
    if (!chapters.has(api.chapter)) {
      const span = { scope: "rowgroup", colSpan: cells.length + 1 };
      const heading = element("th", span, element("span", {}, api.chapter));
      chapters.set(api.chapter, element("tbody", {}, element("tr", { className: "group" }, heading)));
    }
    const row = cells.map((results, index) => cell(api, data.libraries[index], results));
    chapters.get(api.chapter).append(element("tr", {}, element("th", { scope: "row" }, api.name), ...row));
    shown += 1;
  }
  byId("matrix").replaceChildren(byId("matrix").tHead, ...chapters.values());
  byId("count").value = `${shown} of ${apis.length} APIs`;
  byId("no-match").hidden = shown > 0;
  setTabStop(byId("matrix"));
}

// A table is one stop for the Tab key, and the arrow keys move inside it.
function setTabStop(table, chosen = table.querySelector("tbody:not([hidden]) a")) {
  for (const link of table.querySelectorAll("a:not([tabindex='-1'])")) link.tabIndex = -1;
  if (chosen) chosen.tabIndex = 0;
}

function moveInTable(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const start = event.target.closest("td");
  if (!step || !start || event.altKey || event.metaKey) return;
  event.preventDefault();
  const rows = [...event.currentTarget.querySelectorAll("tbody:not([hidden]) tr:not(.group)")];
  let [row, column] = [rows.indexOf(start.parentNode), start.cellIndex];
  for (let next; (next = rows[(row += step[0])]?.cells[(column += step[1])]); ) {
    if (next.querySelector("a")) return next.querySelector("a").focus();
  }
}

function reproducer(source) {
  const code = element("pre", { className: "repro", tabIndex: 0 }, source);
  const button = element("button", { type: "button", ariaLive: "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(`${source}\n`);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it with the keyboard";
    }
  });
  return [element("div", { className: "tools" }, element("b", {}, "Reproducer"), button), code];
}

function article(api, result) {
  const verdict = `${KINDS[result.kind].mark} ${result.outcome}${result.known ? ", as expected" : ""}`;
  const source = { href: result.link, target: "_blank", rel: "noopener noreferrer" };
  const dtypes = data.strings[result.dtypes];
  const note = lines(result.note);
  return element(
    "article",
    {},
    element(
      "h3",
      {},
      `${api.name}/${result.name}`,
      element("span", { className: `mark ${result.kind}` }, verdict),
      element("span", { className: "quiet" }, result.level),
    ),
    element("p", {}, `${result.says} `, result.link && element("a", source, "Source")),
    dtypes && element("p", { className: "dtypes" }, element("b", {}, "Fails for "), dtypes),
    result.message && element("pre", { className: "message" }, lines(result.message)),
    note && element("pre", { className: "message" }, note),
    ...(result.repro ? reproducer(lines(result.repro)) : []),
  );
}

function showLinkedCell() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const api = apis.find(({ name }) => name === wanted.get("api"));
  const index = data.libraries.findIndex(([name]) => name === wanted.get("library"));
  if (!api || index < 0) return byId("detail").close();
  const results = api.cells[index];
  const ordered = Object.keys(KINDS).flatMap((kind) => ofKind(results, kind));
  const notable = (result) => FAULTS.includes(result.kind) || (result.kind === "passed" && lines(result.note));
  const [first, rest] = [ordered.filter(notable), ordered.filter((result) => !notable(result))];
  const summary = element("summary", {}, first.length ? `Other clauses: ${inWords(rest)}` : "Clauses");
  byId("detail-title").textContent = `${api.name} in ${data.libraries[index].join(" ")}`;
  byId("detail-body").replaceChildren(
    element("p", { className: "quiet" }, inWords(results) || "not run"),
    ...first.map((result) => article(api, result)),
    element("details", { open: !first.length, hidden: !rest.length }, summary, ...rest.map((r) => article(api, r))),
  );
  if (byId("detail").open) return;
  // After a link from elsewhere, closing the panel leaves the reader at the cell.
  if (!document.activeElement.closest("td")) {
    const hash = `#${new URLSearchParams({ api: api.name, library: data.libraries[index][0] })}`;
    [...byId("matrix").querySelectorAll("a")].find((link) => link.getAttribute("href") === hash)?.focus();
  }
  byId("detail").showModal();
  byId("detail").scrollTop = 0;
}

function chooseDtype() {
  [...byId("heat").tBodies].forEach((body, index) => (body.hidden = index !== byId("dtype").selectedIndex));
  setTabStop(byId("heat"));
}

for (const id of ["search", "level", "only-failures"]) byId(id).addEventListener("input", drawMatrix);
for (const table of document.querySelectorAll(".cells")) {
  table.addEventListener("keydown", moveInTable);
  table.addEventListener("focusin", (event) => setTabStop(table, event.target));
}
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search") || byId("detail").open) return;
  event.preventDefault();
  byId("search").focus();
});
byId("detail").addEventListener("click", ({ target, offsetX }) => {
  if (target === byId("detail") && offsetX < 0) target.close(); // on the backdrop
});
byId("detail").addEventListener("close", () => {
  const stale = !byId("detail").open && location.hash.startsWith("#api=");
  if (stale) history.replaceState(null, "", location.href.split("#")[0]);
});
window.addEventListener("hashchange", showLinkedCell);

drawMatrix();
if (byId("heat")) {
  byId("dtype").addEventListener("input", chooseDtype);
  chooseDtype();
}
showLinkedCell();
