// Draws the view that the address names, and turns what the reader does into a new address.
const MANY = 8; // columns, past which their names stand upright
const TITLE = document.title;
let state = parsed("");
let drawn = { hash: null, matrix: null };

function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address({ ...state, ...changes }));
  draw();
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
  if (byId("search").value !== state.q) byId("search").value = state.q;
  byId("level").value = question.level === "must" ? "" : question.level;
  byId("only").checked = Boolean(state.only);
  for (const control of document.querySelectorAll(".asks, #keyword, #dtype")) control.hidden = !view.startsWith("api");
  byId("notice").hidden = !question.unknown.length;
  byId("notice").textContent = `Left out, since there is no such thing here: ${question.unknown.join(", ")}.`;
}

// The parts that page.html holds ready follow the choice of libraries, and their links keep it.
function drawFixedParts(question, section) {
  const shown = new Set(question.libraries.map(({ index }) => `${index}`));
  const libraryAt = (node) => libraries[node.closest("[data-column]")?.dataset.column];
  for (const part of section.querySelectorAll("[data-column]")) part.hidden = !shown.has(part.dataset.column);
  for (const heading of section.querySelectorAll(".observations .group th")) heading.colSpan = shown.size + 1;
  for (const link of document.querySelectorAll("[data-to]")) {
    const to = parsed(link.dataset.to);
    link.href = address({ ...to, libraries: libraryAt(link) ? [libraryAt(link).name] : state.libraries });
    if (link.closest("nav")) link.ariaCurrent = to.view === state.view ? "page" : null;
  }
  for (const link of section.querySelectorAll("#heat a")) {
    const api = link.closest("tr").cells[0].textContent;
    link.href = address({ ...parsed(""), api, library: libraryAt(link).name, libraries: state.libraries });
  }
  document.body.className = [shown.size > MANY && "many", shown.size <= FEW && "few", shown.size === 1 && "one"]
    .filter(Boolean)
    .join(" ");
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
    if (moved) target?.closest(".gap, .answer")?.scrollIntoView({ block: "nearest" });
  } else if (view === "apis" && before.api && !isTyping) {
    const href = address({ ...state, api: before.api, library: libraryNamed(before.library)?.name ?? "" });
    [...byId("matrix").querySelectorAll("a")].find((link) => link.getAttribute("href") === href)?.focus();
  }
}

function draw() {
  if (drawn.hash === location.hash) return;
  const [before, focusedId] = [state, document.activeElement.id];
  state = parsed(location.hash.slice(1));
  const question = questionOf(state);
  const view = byId(`view-${state.view}`) ? state.view : question.api ? "api" : "apis";
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== `view-${view}`;
  document.title = view === "api" ? `${question.api.name}: ${TITLE}` : TITLE;
  drawControls(question, view);
  drawFixedParts(question, byId(`view-${view}`));
  byId("leaders").hidden = Boolean(state.q || question.keywords || question.dtypes.length);
  if (view === "api") drawApi(state, question);
  if (view === "accuracy") drawAccuracy();
  if (view === "apis" && drawn.matrix !== location.hash) {
    drawMatrix({ ...state, gap: "" }, question);
    drawn.matrix = location.hash;
  }
  drawn.hash = location.hash;
  moveFocus(before, question, view, focusedId);
}

const TO_THE_LIST = { api: "", library: "", gap: "" };
// A search is one step in the history, not one for each letter.
byId("search").addEventListener("input", ({ target }) =>
  go({ ...TO_THE_LIST, q: target.value }, { replace: Boolean(state.q && !state.api) }),
);
byId("search").addEventListener("keydown", ({ key }) => {
  if (key !== "Enter" || state.api) return;
  const names = [...byId("matrix").querySelectorAll("th[scope=row]")].map((cell) => cell.textContent);
  const api = names.length === 1 ? names[0] : names.find((name) => name === state.q.trim().replace(/^xp\./, ""));
  if (api) go({ api });
});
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

byId("legend").append(
  ...Object.keys(VERDICTS).map((verdict) => element("li", {}, badge(verdict))),
  element("li", {}, "Numbers count gaps. * has gaps outside the question."),
);
draw();
document.documentElement.dataset.ready = "";
