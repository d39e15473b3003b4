// A gap in words, which opens to the message and reproducer of each clause that it breaks.
const LEVEL_WORDS = { must: "Required", should: "Recommended", convention: "By convention", proposal: "Proposed" };
const ORIGINS = {
  compiler: ["only compiled", "The same call holds without the compiler."],
  eager: ["seen eagerly", "The compiled run tries fewer calls and did not meet it, so it is taken to hold there too."],
  gpu: ["only on the GPU", "The run on a CPU does not have it."],
};
const EDGE = ["edge", "It needs a NaN, an infinity, the sign of a zero, a value near a limit, or an invalid call."];
const tagsOf = (gap) =>
  [gap.edge && EDGE, ORIGINS[gap.origin]]
    .filter(Boolean)
    .flatMap(([label, title]) => [" ", element("span", { className: "tag", title }, label)]);
const hasId = (gap, id) => gap.breaches.some((breach) => breach.id === id);

function copyButton(text, shown) {
  const button = element("button", { type: "button", ariaLive: "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(`${text}\n`);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(shown);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it with the keyboard";
    }
  });
  return button;
}

function evidence(example) {
  const source = textOf(example.repro);
  const code = element("pre", { className: "repro", tabIndex: 0 }, source);
  return [
    element("pre", { className: "message" }, textOf(example.message)),
    element("div", { className: "tools" }, element("b", {}, "Reproducer"), copyButton(source, code)),
    code,
  ];
}

const requirement = (api, { clause }, more) =>
  element(
    "p",
    { className: "rule" },
    `${LEVEL_WORDS[clause.level]}, in our words: ${clause.says} `,
    outward(clause.link, `${api.name}/${clause.name}`) || `${api.name}/${clause.name}`,
    more,
  );

function openedGap(api, gap, exampleOf) {
  const mixes = unique((gap.dtypes ?? []).map((mix) => unique(mix).join(" & ")));
  const notes = [gap.edge && EDGE[1], ORIGINS[gap.origin]?.[1], gap.hasMoreDtypes && `Seen in ${mixes.join(", ")}.`];
  // Clauses that one call breaks in one way share its evidence.
  const keyOf = (breach) => `${exampleOf(breach).seen} ${exampleOf(breach).message}`;
  const parts = unique(gap.breaches.map(keyOf)).flatMap((key) => {
    const alike = gap.breaches.filter((breach) => keyOf(breach) === key);
    return [...alike.map((breach) => requirement(api, breach, breach.known && ". The baseline expects it.")), ...evidence(exampleOf(alike[0]))];
  });
  return [notes.some(Boolean) && element("p", { className: "rule" }, notes.filter(Boolean).join(" ")), ...parts];
}

function gapItem(api, library, gap, state, question) {
  const isOpen = library === question.opened && hasId(gap, state.gap);
  const href = address({ ...state, library: library.name, gap: isOpen ? "" : gap.id });
  const [symptom, circumstances] = gapWords(gap);
  const exampleOf = ({ examples }) => examples.find(({ dtypes }) => fitsDtypes(dtypes, question)) ?? examples[0];
  const [first, ...others] = gap.breaches;
  const seen = !isOpen && element("small", { className: "seen" }, data.lines[exampleOf(first).seen]);
  const properties = { href, ariaExpanded: isOpen, id: `gap-${library.index}-${isOpen ? state.gap : gap.id}` };
  const head = element("a", properties, element("b", {}, symptom), circumstances, tagsOf(gap), seen);
  const rules =
    library === question.opened
      ? gap.breaches.map((breach) => requirement(api, breach))
      : requirement(api, first, others.length > 0 && `, and ${counted(others.length, "more clause")}`);
  const body = isOpen ? openedGap(api, gap, exampleOf) : rules;
  return element("div", { className: "gap" }, head, element("div", {}, body));
}
