// One API: each library's answer, with its gaps and their reproducers.
const GAPS_AT_FIRST = 3;
const LEVEL_WORDS = { must: "Required", should: "Recommended", convention: "By convention", proposal: "Proposed" };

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

function evidence(api, gap, example) {
  const id = `${api.name}/${gap.clause.name}`;
  const mixes = unique((gap.dtypes ?? []).map((mix) => unique(mix).join(" & ")));
  return element(
    "div",
    {},
    element(
      "p",
      { className: "quiet" },
      `${id}${gap.known ? ", which the baseline expects" : ""}. `,
      outward(gap.clause.link, "Source"),
    ),
    gap.hasMoreDtypes && element("p", { className: "quiet" }, `Seen in ${mixes.join(", ")}.`),
    element("pre", { className: "message" }, textOf(example.message)),
    example.repro
      ? reproducer(textOf(example.repro))
      : element("p", {}, `The reproducer is too long for this page. “array-api-tests show REPORT ${id}” prints it.`),
  );
}

function gapItem(api, library, gap, state, question) {
  const isOpen = library === question.opened && gap.id === state.gap;
  const href = address({ ...state, library: library.name, gap: isOpen ? "" : gap.id });
  const [symptom, circumstances] = gapWords(gap);
  const rule = element("small", {}, `${LEVEL_WORDS[gap.clause.level]}: ${gap.clause.says}`);
  const example = gap.examples.find(({ dtypes }) => fitsDtypes(dtypes, question)) ?? gap.examples[0];
  const seen = !isOpen && element("small", { className: "seen" }, data.lines[example.seen]);
  const properties = { href, ariaExpanded: isOpen, id: `gap-${library.index}-${gap.id}` };
  const head = element("a", properties, element("b", {}, symptom), circumstances, rule, seen);
  return element("div", { className: "gap" }, head, isOpen && evidence(api, gap, example));
}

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
    ...bulleted(
      "Accuracy",
      cell.results.filter((result) => hasVerdict(result) && result.note).map(({ note }) => note),
    ),
    ...bulleted("Observed, with no verdict", cell.observed),
    ...bulleted("Skipped", byReason(having("skipped"))),
    held.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, `${counted(held.length, "clause holds", "clauses hold")}`),
        element("ul", {}, held),
      ),
  ];
}

function libraryRow(api, library, { verdict, reason, gaps, aside }, state, question) {
  const isOpen = library === question.opened;
  const href = address({ ...state, library: isOpen ? "" : library.name, gap: "" });
  const items = (some) => some.map((gap) => gapItem(api, library, gap, state, question));
  const shown = isOpen ? gaps : gaps.slice(0, GAPS_AT_FIRST);
  const left = [
    gaps.length > shown.length && counted(gaps.length - shown.length, "more gap"),
    aside.length && `${counted(aside.length, "gap")} outside this question`,
  ];
  const more = !isOpen && left.some(Boolean) && element("a", { href }, left.filter(Boolean).join(", and "));
  const name = element("a", { href, ariaExpanded: isOpen, id: `library-${library.index}` }, library.name);
  return element(
    "article",
    { className: isOpen ? "answer opened" : "answer" },
    element("h3", {}, name, " ", element("small", {}, library.version)),
    element(
      "div",
      {},
      element("p", {}, badge(verdict), ` ${reason} `, !gaps.length && more),
      items(shown),
      gaps.length > 0 && more && element("p", {}, more),
      isOpen && headed("With other keywords or dtypes, or at a level that is not counted", items(aside)),
      isOpen && otherClauses(api.cells[library.index]),
    ),
  );
}

function drawApi(state, question) {
  const { api, keywords, dtypes } = question;
  const answers = question.libraries.map((library) => answer(api, library, question));
  const asked = [
    keywords && `with ${keywords.map((name) => `${name}=`).join(" and ") || "no keywords"}`,
    dtypes.length && `in ${dtypes.join(" and ")} alone`,
  ];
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
