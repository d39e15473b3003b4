// Draws the view that the address names, and turns what the reader does into a new address.
const MANY = 8; // columns, past which their names stand upright
const TITLE = document.title;
let given = parsed(""); // what the address says
let state = settled(given); // and what that means, once its search is read
let drawn = { hash: null, matrix: null };
let typing = null; // the last edit of the search, until the reader does something else

function visit(to, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address(to));
  draw();
}

function go(changes) {
  typing = null;
  visit({ ...state, ...changes });
}

function drawControls(question, view) {
  const keywords = question.api?.keywords ?? allKeywords;
  const chosenKeywords = question.keywords && (question.keywords.length ? question.keywords : [NO_KEYWORD]);
  const keywordChoices = [[NO_KEYWORD, "No keywords"], ...keywords.map((name) => [name, `${name}=`])];
  drawPicker("keyword", keywordChoices, chosenKeywords ?? [], chosenKeywords?.join(", ") ?? "any", [["Any", []]]);
  drawPicker(
    "dtype",
    allDtypes.map((name) => [name, name]),
    question.dtypes,
    question.dtypes.join(", ") || "any",
    [["Any", []]],
  );
  const namesOf = (some) => some.map(({ name }) => name);
  const chosen = unique(state.libraries.map(libraryNamed).filter(Boolean));
  const groups = unique(libraries.map(({ group }) => group)).map((group) => [
    group,
    namesOf(libraries.filter((each) => each.group === group)),
  ]);
  const summary =
    chosen.length === 1 ? chosen[0].name : chosen.length ? `${chosen.length} of ${libraries.length}` : "all";
  const libraryChoices = libraries.map(({ name, version }) => [name, `${name} ${version}`]);
  drawPicker("libraries", libraryChoices, namesOf(chosen), summary, [
    ["All", []],
    ...(groups.length > 1 ? groups : []),
  ]);
  if (byId("search").value !== given.q) byId("search").value = given.q;
  byId("inputs").value = question.ordinary ? "ordinary" : "";
  byId("level").value = question.level === "must" ? "" : question.level;
  byId("only").checked = Boolean(state.only);
  const isAsking = ["api", "apis", "safe"].includes(view);
  for (const control of document.querySelectorAll(".asks, #keyword, #dtype")) control.hidden = !isAsking;
  byId("inputs").parentNode.hidden = !isAsking || view === "safe";
  byId("question").hidden = view === "disputed";
  const notices = [
    question.unknown.length && `Left out, since there is no such thing here: ${question.unknown.join(", ")}.`,
    state.dropped.length && `Left out, since “${state.q}” has no such keyword: ${state.dropped.join("=, ")}=.`,
  ].filter(Boolean);
  byId("notice").hidden = !notices.length;
  byId("notice").textContent = notices.join(" ");
}

// The parts that page.html holds ready follow the choice of libraries, and their links keep it.
function drawFixedParts(question, section) {
  const shown = new Set(question.libraries.map(({ index }) => `${index}`));
  const libraryAt = (node) => libraries[node.closest("[data-column]")?.dataset.column];
  for (const part of section.querySelectorAll("[data-column]")) part.hidden = !shown.has(part.dataset.column);
  for (const heading of section.querySelectorAll(".observations .group th")) heading.colSpan = shown.size + 1;
  for (const link of document.querySelectorAll("[data-to]")) {
    const to = parsed(link.dataset.to);
    const kept = { dtype: state.dtype, level: state.level, inputs: state.inputs, libraries: state.libraries };
    link.href = address({ ...to, ...kept, ...(libraryAt(link) && { libraries: [libraryAt(link).name] }) });
    if (link.closest("nav")) link.ariaCurrent = to.view === state.view ? "page" : null;
  }
  for (const link of section.querySelectorAll("#heat a")) {
    const api = link.closest("tr").cells[0].textContent;
    const at = { library: libraryAt(link).name, gap: ACCURACY, dtype: [link.closest("tbody").dataset.dtype] };
    link.href = address({ ...parsed(""), api, ...at, libraries: state.libraries });
  }
  document.body.className = [shown.size > MANY && "many", shown.size <= FEW && "few", shown.size === 1 && "one"]
    .filter(Boolean)
    .join(" ");
}

// A caution names only the chosen libraries, and goes if it is about none of them.
function drawCautions(chosen) {
  const hasOneStandard = unique(chosen.map(({ standard }) => standard)).length === 1;
  for (const caution of document.querySelectorAll(".caution[data-names]")) {
    const all = JSON.parse(caution.dataset.names);
    const names = chosen.flatMap(({ index }) => all[index] ?? []);
    caution.hidden = !names.length || ("ofVersions" in caution.dataset && hasOneStandard);
    caution.querySelector("span").textContent = names.join(", ");
  }
  const onGpu = chosen.filter(({ hardware }) => hardware === "GPU").map(({ name }) => name);
  byId("on-gpu")?.replaceChildren(
    onGpu.length ? `Only these ran on a GPU: ${onGpu.join(", ")}.` : "None of the chosen runs was made on a GPU.",
  );
}

function drawAccuracy() {
  const index = Math.max(
    0,
    [...byId("heat-dtype").options].findIndex((option) => option.text === state.part),
  );
  byId("heat-dtype").selectedIndex = index;
  [...byId("heat").tBodies].forEach((body, place) => (body.hidden = place !== index));
  setTabStop(byId("heat"));
}

// Takes the reader to what the new address opens, or back to the cell that the old one had open.
function moveFocus(before, question, view, focusedId) {
  const isTyping = document.activeElement.closest("#question");
  if (view === "api") {
    const isNew = before.api !== state.api || before.view;
    const index = question.opened?.index;
    const moved = isNew || before.library !== state.library || before.gap !== state.gap;
    const target = byId(`gap-${index}-${state.gap}`) ?? (isNew ? null : byId(focusedId)) ?? byId(`library-${index}`);
    if (isNew) scrollTo(0, 0);
    if (moved) (target ?? byId("api-name")).focus({ preventScroll: true });
    if (moved) target?.closest(".gap, .accuracy, .answer")?.scrollIntoView({ block: state.gap === ACCURACY ? "center" : "nearest" });
  } else if (view === "apis" && before.api && !isTyping) {
    const href = address({ ...state, api: before.api, library: libraryNamed(before.library)?.name ?? "" });
    [...byId("matrix").querySelectorAll("a")].find((link) => link.getAttribute("href") === href)?.focus();
  }
}

function draw() {
  if (drawn.hash === location.hash) return;
  const [before, focusedId] = [state, document.activeElement.id];
  given = parsed(location.hash.slice(1));
  state = settled(given);
  const question = questionOf(state);
  const view = byId(`view-${state.view}`) ? state.view : question.api ? "api" : "apis";
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== `view-${view}`;
  document.title = view === "api" ? `${question.api.name}: ${TITLE}` : TITLE;
  drawControls(question, view);
  drawFixedParts(question, byId(`view-${view}`));
  drawCautions(question.libraries);
  byId("leaders").hidden = Boolean(state.q || question.keywords || question.dtypes.length);
  if (view === "api") drawApi(state, question);
  if (view === "safe") drawSafe(state, question);
  if (view === "compiled") drawCards(byId("view-compiled"), drawCompiled, state);
  if (view === "gpu") drawCards(byId("view-gpu"), drawGpu, state);
  if (view === "accuracy") drawAccuracy();
  if (view === "apis" && drawn.matrix !== location.hash) {
    drawMatrix({ ...state, gap: "" }, question);
    drawn.matrix = location.hash;
  }
  drawn.hash = location.hash;
  moveFocus(before, question, view, focusedId);
}

const TO_THE_LIST = { api: "", library: "", gap: "" };
// A search is one step in the history, not one for each letter. To rub out or type over one that found
// something starts the next.
byId("search").addEventListener("input", ({ target: { value } }) => {
  const isShorter = value.length < given.q.length && given.q.startsWith(value);
  const goesOn = value.startsWith(given.q) || (isShorter && typing?.isShorter) || !searched(state.q).length;
  const replace = Boolean(typing) && goesOn;
  typing = { isShorter };
  visit({ ...given, ...TO_THE_LIST, q: value }, { replace });
});
byId("search").addEventListener("blur", () => (typing = null));
byId("search").addEventListener("keydown", ({ key }) => {
  if (key !== "Enter" || state.api) return;
  const found = namedIn(state.q).length ? namedIn(state.q) : apisAsked(state, questionOf(state));
  typing = null;
  if (found.length === 1) go({ view: "", api: found[0].name });
});
byId("inputs").addEventListener("input", ({ target }) => go({ inputs: target.value }));
byId("level").addEventListener("input", ({ target }) => go({ level: target.value }));
byId("only").addEventListener("input", ({ target }) => go({ only: target.checked ? "gaps" : "" }));
byId("heat-dtype")?.addEventListener("input", ({ target }) => go({ part: target.selectedOptions[0].text }));
for (const picker of document.querySelectorAll(".picker")) {
  const choose = (values) => go({ [picker.id]: values, ...(picker.id === "libraries" && { library: "", gap: "" }) });
  picker.addEventListener("input", ({ target }) => {
    const checked = [...picker.querySelectorAll(":checked")].map((box) => box.value);
    const isNone = (value) => picker.id === "keyword" && value === NO_KEYWORD;
    choose(checked.filter((value) => isNone(value) === isNone(target.value)));
  });
  picker.addEventListener("click", ({ target }) => target.matches("button") && choose(JSON.parse(target.value)));
}
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    for (const picker of document.querySelectorAll(".picker[open]")) picker.open = picker.contains(target);
  });
}
for (const table of document.querySelectorAll(".cells")) {
  table.addEventListener("keydown", moveInTable);
  table.addEventListener("focusin", (event) => setTabStop(table, event.target));
}
document.addEventListener("keydown", (event) => {
  const picker = document.querySelector(".picker[open]");
  if (event.key === "Escape" && picker) {
    picker.open = false;
    picker.firstChild.focus();
  } else if (event.key === "Escape" && state.api) {
    go(TO_THE_LIST);
  } else if (event.key === "/" && event.target !== byId("search") && !byId("search").hidden) {
    event.preventDefault();
    byId("search").select();
  }
});
for (const type of ["popstate", "hashchange"]) window.addEventListener(type, draw);
window.addEventListener("popstate", () => (typing = null));

byId("legend").append(
  ...Object.keys(VERDICTS).map((verdict) => element("li", {}, badge(verdict))),
  element("li", {}, "Numbers count gaps. * has gaps that are not counted."),
  apis.some(({ cells }) => cells.some((cell) => cell.wrapped))
    ? element("li", {}, `${WRAPPED} belongs to the wrapped array.`)
    : "",
);
draw();
document.documentElement.dataset.ready = "";
