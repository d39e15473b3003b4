// The table of APIs and libraries.
const FEW = 3; // columns, up to which a cell has room for its worst gap in words
const APART = `${WRAPPED} Of the wrapped array, which a wrapper cannot mend`;

function matrixCell(api, library, { verdict, reason, gaps, lesser, aside }, state, hasRoom) {
  const { mark, word } = VERDICTS[verdict];
  const others = verdict === "yes" && lesser.length + aside.length ? "*" : "";
  const count = gaps.length && verdict !== "no" ? ` ${gaps.length}` : "";
  const isWrapped = gaps.length > 0 && api.cells[library.index].wrapped;
  const label = `${mark}${others}${count}${isWrapped ? WRAPPED : ""}`;
  const words = verdict === "no" && reason ? reason : gaps.length ? gapWords(gaps[0]).join("") : reason;
  const title = `${api.name} in ${library.name}: ${word}. ${words}`.trim();
  const href = address({ ...state, api: api.name, library: library.name });
  const properties = { href, title, ariaLabel: title, className: verdict, tabIndex: -1 };
  return element("td", {}, element("a", properties, label, hasRoom && words && element("small", {}, words)));
}

function drawMatrix(state, question) {
  const chapters = new Map();
  let shown = 0;
  for (const api of apisAsked(state, question)) {
    const answers = question.libraries.map((library) => answer(api, library, question));
    if (state.only && !answers.some(({ verdict, gaps }) => gaps.length || verdict === "no")) continue;
    // What only wrapped arrays get wrong comes last, apart from what the wrappers can mend.
    const faulty = question.libraries.filter((_, index) => answers[index].gaps.length);
    const isApart = state.only && faulty.length > 0 && faulty.every(({ index }) => api.cells[index].wrapped);
    const chapter = isApart ? APART : api.chapter;
    if (!chapters.has(chapter)) {
      const heading = element(
        "th",
        { scope: "rowgroup", colSpan: answers.length + 1 },
        element("span", {}, chapter),
      );
      chapters.set(chapter, element("tbody", {}, element("tr", { className: "group" }, heading)));
    }
    const name = element("a", { href: address({ ...state, api: api.name, library: "" }), tabIndex: -1 }, api.name);
    const cells = answers.map((each, index) =>
      matrixCell(api, question.libraries[index], each, state, answers.length <= FEW),
    );
    chapters.get(chapter).append(element("tr", {}, element("th", { scope: "row" }, name), cells));
    shown += 1;
  }
  const order = [...chapters.keys()].sort((one, other) => (one === APART) - (other === APART));
  byId("matrix").replaceChildren(byId("matrix").tHead, ...order.map((chapter) => chapters.get(chapter)));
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
