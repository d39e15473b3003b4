// One API: each library's answer, with its gaps and their reproducers.
const GAPS_AT_FIRST = 3;
const LESSER = { must: "edge case", should: "recommendation", convention: "convention", proposal: "proposed clause" };

const headed = (heading, parts) => (parts.length ? [element("h4", {}, heading), ...parts] : []);
const bulleted = (heading, items) =>
  headed(
    heading,
    items.length
      ? [
          element(
            "ul",
            {},
            items.map((item) => element("li", {}, item)),
          ),
        ]
      : [],
  );

// Whatever else the report says of the API, by outcome and reason.
function otherClauses(cell) {
  const having = (outcome) => cell.results.filter((result) => result.outcome === outcome);
  const names = (results) => results.map((result) => result.clause.name).join(", ");
  const byReason = (results) =>
    unique(results.map(({ note }) => note)).map((note) => [
      `${note}: `,
      quiet(names(results.filter((each) => each.note === note))),
    ]);
  const held = having("passed").map(({ clause }) =>
    element("li", {}, `${clause.says} `, outward(clause.link, clause.name) || quiet(clause.name)),
  );
  return [
    ...bulleted("Blocked", byReason(having("blocked"))),
    ...bulleted("Notes", byReason(cell.results.filter((result) => hasVerdict(result) && result.note))),
    ...bulleted("Observed, with no verdict", cell.observed),
    ...bulleted("Skipped", byReason(having("skipped"))),
    held.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, `${counted(held.length, "clause holds", "clauses hold")}, each in our words`),
        element("ul", {}, held),
      ),
  ];
}

// The errors in ULPs, with the worst input. If any is in a dtype of the question, only those.
function accuracyOf(cell, library, question) {
  const asked = cell.accuracy.filter(([dtype]) => question.dtypes.includes(dtype));
  const lines = (asked.length ? asked : cell.accuracy).map(([dtype, line]) => `${dtype}: ${data.lines[line]}`);
  const properties = { className: "accuracy", id: `gap-${library.index}-${ACCURACY}`, tabIndex: -1 };
  return lines.length > 0 && element("div", properties, bulleted("Accuracy", lines));
}

// What a closed row leaves out, in words.
function leftUnshown(unshown, lesser, aside) {
  const nouns = lesser.map((gap) => LESSER[gap.clause.level]);
  const kinds = unique(nouns).map((noun) => counted(nouns.filter((each) => each === noun).length, noun));
  return [
    unshown > 0 && `${counted(unshown, "more gap")}.`,
    kinds.length > 0 && `Also failed by such calls, but not counted: ${kinds.join(", ")}.`,
    aside.length > 0 && `${counted(aside.length, "gap")} with other keywords or dtypes.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function libraryRow(api, library, { verdict, reason, gaps, lesser, aside }, state, question) {
  const [isOpen, cell] = [library === question.opened, api.cells[library.index]];
  const href = address({ ...state, library: isOpen ? "" : library.name, gap: "" });
  const items = (some) => some.map((gap) => gapItem(api, library, gap, state, question));
  const shown = isOpen ? gaps : gaps.slice(0, GAPS_AT_FIRST);
  const left = !isOpen && leftUnshown(gaps.length - shown.length, lesser, aside);
  const more = left && element("a", { href }, left);
  const name = element("a", { href, ariaExpanded: isOpen, id: `library-${library.index}` }, library.name);
  const wrapped =
    cell.wrapped &&
    gaps.length + lesser.length > 0 &&
    quiet(`${WRAPPED} It belongs to ${library.family}’s own array, which ${library.module} cannot mend. `);
  const accuracy = isOpen && accuracyOf(cell, library, question);
  return element(
    "article",
    { className: isOpen ? "answer opened" : "answer" },
    element("h3", {}, name, " ", element("small", {}, library.version)),
    element(
      "div",
      {},
      element("p", {}, badge(verdict), ` ${reason} `, wrapped, !gaps.length && more),
      state.gap === ACCURACY && accuracy,
      items(shown),
      gaps.length > 0 && more && element("p", {}, more),
      isOpen && headed("Also failed by such calls, but not counted", items(lesser)),
      isOpen && headed("With other keywords or dtypes", items(aside)),
      state.gap !== ACCURACY && accuracy,
      isOpen && otherClauses(cell),
    ),
  );
}

const askedInWords = ({ keywords, dtypes }) =>
  [
    keywords && `with ${keywords.map((name) => `${name}=`).join(" and ") || "no keywords"}`,
    dtypes.length && `in ${dtypes.join(" and ")} alone`,
  ].filter(Boolean);

function drawApi(state, question) {
  const { api } = question;
  const answers = question.libraries.map((library) => answer(api, library, question));
  const asked = [...askedInWords(question), question.ordinary && "on ordinary inputs"];
  const tally = Object.entries(VERDICTS)
    .map(([verdict, { word }]) => [word, answers.filter((each) => each.verdict === verdict).length])
    .filter(([, count]) => count)
    .map(([word, count]) => `${word} on ${count}.`);
  byId("view-api").replaceChildren(
    element("a", { href: address({ ...state, api: "", library: "", gap: "" }), id: "back" }, "← APIs"),
    element("h2", { id: "api-name", tabIndex: -1 }, api.name, element("small", {}, api.signature)),
    element(
      "p",
      { id: "summary" },
      `${["Can I use it", ...asked].filter(Boolean).join(" ")}? `,
      element("b", {}, `${tally.join(" ")} `),
      outward(api.link, "The standard’s page"),
    ),
    element(
      "div",
      { className: "frame" },
      answers.map((each, index) => libraryRow(api, question.libraries[index], each, state, question)),
    ),
  );
}
