// The table of APIs and libraries.
const FEW = 3; // columns, up to which a cell has room for its worst gap in words

// Commas part alternatives, and each word of one has to match. Names come before keywords, chapters and clauses.
function searched(text) {
  const alternatives = text
    .toLowerCase()
    .replace(/\bxp\./g, "")
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);
  const found = alternatives.flatMap((phrase) => {
    const having = (wordsOf) => apis.filter((api) => phrase.split(/\s+/).every((term) => wordsOf(api).includes(term)));
    const named = having((api) => api.name.toLowerCase());
    const exact = named.filter((api) => api.name.toLowerCase() === phrase);
    if (exact.length && alternatives.length > 1) return exact;
    return named.length ? named : having(allWordsOf);
  });
  return alternatives.length ? apis.filter((api) => found.includes(api)) : apis;
}

function allWordsOf(api) {
  const names = () => unique(api.cells.flatMap((cell) => cell.results.map((result) => result.clause.name)));
  return (api.words ??= [api.name, api.chapter, ...api.keywords, ...names().map((name) => `${api.name}/${name}`)]
    .join(" ")
    .toLowerCase());
}

function matrixCell(api, library, { verdict, reason, gaps, aside }, state, hasRoom) {
  const { mark, word } = VERDICTS[verdict];
  const label = verdict === "partly" ? `${mark} ${gaps.length}` : verdict === "yes" && aside.length ? `${mark}*` : mark;
  const words = gaps.length ? gapWords(gaps[0]).join("") : reason;
  const title = `${api.name} in ${library.name}: ${word}. ${words}`.trim();
  const href = address({ ...state, api: api.name, library: library.name });
  const properties = { href, title, ariaLabel: title, className: verdict, tabIndex: -1 };
  return element("td", {}, element("a", properties, label, hasRoom && words && element("small", {}, words)));
}

function drawMatrix(state, question) {
  const chapters = new Map();
  let shown = 0;
  for (const api of searched(state.q)) {
    if (question.keywords?.some((name) => !api.keywords.includes(name))) continue;
    const answers = question.libraries.map((library) => answer(api, library, question));
    if (state.only && !answers.some(({ verdict }) => verdict === "partly" || verdict === "no")) continue;
    if (!chapters.has(api.chapter)) {
      const heading = element(
        "th",
        { scope: "rowgroup", colSpan: answers.length + 1 },
        element("span", {}, api.chapter),
      );
      chapters.set(api.chapter, element("tbody", {}, element("tr", { className: "group" }, heading)));
    }
    const name = element("a", { href: address({ ...state, api: api.name, library: "" }), tabIndex: -1 }, api.name);
    const cells = answers.map((each, index) =>
      matrixCell(api, question.libraries[index], each, state, answers.length <= FEW),
    );
    chapters.get(api.chapter).append(element("tr", {}, element("th", { scope: "row" }, name), cells));
    shown += 1;
  }
  byId("matrix").replaceChildren(byId("matrix").tHead, ...chapters.values());
  byId("count").value = `${shown} of ${apis.length} APIs`;
  byId("no-match").hidden = shown > 0;
  setTabStop(byId("matrix"));
}

// A table is one stop for the Tab key, and the arrow keys move inside it.
function setTabStop(table, chosen = table.querySelector("tbody:not([hidden]) :is(th, td:not([hidden])) a")) {
  for (const link of table.querySelectorAll("a:not([tabindex='-1'])")) link.tabIndex = -1;
  if (chosen) chosen.tabIndex = 0;
}

function moveInTable(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const start = event.target.closest("td, th");
  if (!step || !start || event.altKey || event.metaKey) return;
  event.preventDefault();
  const rows = [...event.currentTarget.querySelectorAll("tbody:not([hidden]) tr:not(.group)")];
  let [row, column] = [rows.indexOf(start.parentNode), start.cellIndex];
  for (let next; (next = rows[(row += step[0])]?.cells[(column += step[1])]);) {
    if (!next.hidden && next.querySelector("a")) return next.querySelector("a").focus();
  }
}
