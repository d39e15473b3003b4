// The views that are lists: the APIs that are safe to use, what compilation breaks, and what is known of GPUs.
const apiLink = (state, api, more, label = api.name) =>
  element("a", { href: address({ ...state, view: "", part: "", api: api.name, library: "", gap: "", ...more }) }, label);
const spaced = (nodes) => nodes.flatMap((node) => [node, " "]);

function namesByChapter(id, heading, lede, some, state) {
  const rows = unique(some.map(({ chapter }) => chapter)).flatMap((chapter) => [
    element("dt", {}, chapter),
    element("dd", {}, spaced(some.filter((api) => api.chapter === chapter).map((api) => apiLink(state, api)))),
  ]);
  const list = element("dl", { className: "names frame" }, rows);
  const title = element("h3", {}, `${heading}: ${some.length}`);
  const copy = copyButton(some.map(({ name }) => name).join("\n"), list);
  const tools = element("div", { className: "tools" }, title, copy);
  return some.length > 0 && element("div", { id }, tools, element("p", { className: "lede" }, lede), list);
}

function drawSafe(state, question) {
  const asked = apisAsked(state, question);
  const kinds = { full: [], edges: [], unsure: [], gaps: [] };
  for (const api of asked) {
    const verdicts = question.libraries.map((library) => answer(api, library, { ...question, ordinary: false }).verdict);
    const has = (...some) => verdicts.some((verdict) => some.includes(verdict));
    kinds[has("no", "partly") ? "gaps" : has("unsure", "untested") ? "unsure" : has("edges") ? "edges" : "full"].push(api);
  }
  const { full, edges, unsure, gaps } = kinds;
  const names = question.libraries.map(({ name }) => name);
  const where = names.length > FEW ? `all ${names.length} runs` : new Intl.ListFormat("en-GB").format(names);
  const toGaps = address({ ...state, view: "", part: "", only: "gaps" });
  const parts = [
    element(
      "p",
      { id: "safe-count" },
      `Of ${counted(asked.length, "API")}, `,
      element("b", {}, `${full.length + edges.length} work on ordinary inputs`),
      " and ",
      element("b", {}, `${full.length} conform in full`),
      ` on ${[where, ...askedInWords(question)].join(" ")}. `,
      gaps.length > 0 && element("a", { href: toGaps }, `See the gaps of ${gaps.length}.`),
    ),
    namesByChapter("safe-full", "Safe in full", "Each was tested on every chosen library, and no gap counts.", full, state),
    namesByChapter("safe-edges", "Safe on ordinary inputs", `They have gaps, but each is at an edge. ${EDGE[1]}`, edges, state),
    namesByChapter("safe-unsure", "Not known to be safe", "Some chosen library was not fully tested on these.", unsure, state),
  ];
  byId("safe").replaceChildren(...parts.filter(Boolean));
}

// A line for each symptom of the gaps that are listed, with ordinary ones first. An API leads to its first such gap.
function gapList(library, isListed, state) {
  const found = apis.flatMap((api) => api.cells[library.index].gaps.filter(isListed).map((gap) => ({ api, gap })));
  const place = ({ gap }) => 10 * gap.edge + LEVELS.all.indexOf(gap.clause.level);
  found.sort((one, other) => place(one) - place(other));
  const keyOf = (each) => `${place(each)} ${each.gap.symptom}`;
  const rows = unique(found.map(keyOf)).flatMap((key) => {
    const alike = found.filter((each) => keyOf(each) === key);
    const links = unique(alike.map(({ api }) => api)).map((api) => {
      const gaps = alike.filter((each) => each.api === api).map(({ gap }) => gap);
      const label = api.name + (api.cells[library.index].wrapped ? WRAPPED : "");
      const link = apiLink(state, api, { library: library.name, gap: gaps[0].id }, label);
      return Object.assign(link, { title: gaps.map((gap) => gapWords(gap).join("")).join("\n") });
    });
    const { symptom, clause, edge } = alike[0].gap;
    const level = clause.level !== "must" && quiet(` (${LEVEL_WORDS[clause.level].toLowerCase()})`);
    return [element("dt", {}, capitalised(symptom), level, tagsOf({ edge })), element("dd", {}, spaced(links))];
  });
  const extent = `${counted(found.length, "gap")} in ${counted(unique(found.map(({ api }) => api)).length, "API")}`;
  const ordinary = found.filter(({ gap }) => !gap.edge).length;
  const words = found.length ? `${extent}, ${ordinary} on ordinary inputs` : "none";
  return [words, found.length > 0 && element("dl", { className: "names" }, rows)];
}

const folded = (summary, content, open = false) =>
  content ? element("details", { open }, element("summary", {}, summary), content) : element("p", {}, summary);

// The APIs of a library under each reason that `reasonsOf` a cell gives.
function byReasons(library, reasonsOf, state) {
  const pairs = apis.flatMap((api) => unique(reasonsOf(api.cells[library.index], api)).map((why) => ({ why, api })));
  const rows = unique(pairs.map(({ why }) => why)).flatMap((reason) => {
    const links = pairs.filter(({ why }) => why === reason).map(({ api }) => apiLink(state, api, { library: library.name }));
    return [element("dt", {}, capitalised(reason)), element("dd", {}, spaced(links))];
  });
  const count = counted(unique(pairs.map(({ api }) => api)).length, "API");
  return [count, rows.length > 0 && element("dl", { className: "names" }, rows)];
}

function drawCompiled(library, state) {
  const [broken, gaps] = gapList(library, (gap) => gap.origin === "compiler", state);
  const isEagerLacking = (api) => library.eager && api.cells[libraryNamed(library.eager).index].lacking;
  const [refused, names] = byReasons(library, (cell, api) => (cell.lacking && !isEagerLacking(api) ? [cell.lacking] : []), state);
  return [folded(`Broken only by compilation: ${broken}.`, gaps, true), names && folded(`Not offered: ${refused}.`, names, true)];
}

function drawGpu(library, state) {
  const part = (heading, [words, list], open) => folded(`${heading}: ${words}.`, list, open);
  const isOfDevices = (gap) => gap.breaches.some(({ clause }) => ["device", "host-transfer"].includes(clause.topic));
  const isRequired = (gap) => gap.clause.level === "must" && !isOfDevices(gap);
  const withheld = (cell) => cell.results.filter(({ clause }) => cell.mocked.includes(clause)).map(({ note }) => note);
  return [
    library.cpu && part(`Not in ${library.cpu}`, gapList(library, (gap) => gap.origin === "gpu", state), true),
    part("With devices and transfers", gapList(library, isOfDevices, state), true),
    part("Other requirements that fail", gapList(library, isRequired, state)),
    library.hardware !== "GPU" && part("With clauses that only a GPU can judge", byReasons(library, withheld, state)),
  ];
}

// page.html has a card for each run that the view is about.
function drawCards(section, drawOne, state) {
  const cards = [...section.querySelectorAll(".card:not([hidden])")];
  for (const card of cards) {
    const parts = drawOne(libraries[card.dataset.column], { ...parsed(""), libraries: state.libraries });
    card.querySelector(".drawn").replaceChildren(...parts.filter(Boolean));
  }
  section.querySelector(".none-chosen").hidden = cards.length > 0;
}
