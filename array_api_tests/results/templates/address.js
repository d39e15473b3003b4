// The address holds the whole state, as in #api=sort&keyword=axis,stable&dtype=float32&libraries=numpy,torch.
// These keys need no value.
const VIEWS = ["safe", "compiled", "gpu", "disputed", "scores", "accuracy", "behaviour", "runs"];
const TEXTS = ["api", "library", "gap", "q", "level", "inputs", "only"];
const LISTS = ["keyword", "dtype", "libraries"];
const NO_KEYWORD = "none";
const ACCURACY = "accuracy"; // in place of a gap, it opens a library at its errors in ULPs

function decoded(text) {
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    return text;
  }
}

function parsed(hash) {
  const given = new Map(hash.split("&").map((pair) => [pair.split("=")[0], pair.split("=").slice(1).join("=")]));
  const view = VIEWS.find((name) => given.has(name)) ?? "";
  return Object.fromEntries([
    ["view", view],
    ["part", decoded(given.get(view) ?? "")],
    ...TEXTS.map((key) => [key, decoded(given.get(key) ?? "")]),
    ...LISTS.map((key) => [key, (given.get(key) ?? "").split(",").filter(Boolean).map(decoded)]),
  ]);
}

function address(state) {
  const encoded = (value) => [value].flat().map(encodeURIComponent).join(",");
  const pairs = [...TEXTS, ...LISTS].filter((key) => state[key].length).map((key) => `${key}=${encoded(state[key])}`);
  const view = state.view && [state.view, encoded(state.part)].filter(Boolean).join("=");
  return `#${[view, ...pairs].filter(Boolean).join("&")}`;
}

// A link may be older than the suffix in a name such as jax.numpy-compiled.
const libraryNamed = (name) =>
  libraries.find((each) => each.name === name) ?? libraries.find((each) => each.module === name);

// What the address asks, and in `unknown` whatever it names that the page does not have.
function questionOf(state) {
  const unknown = [];
  const found = (noun, names, find) =>
    unique(names.filter(Boolean).flatMap((name) => find(name) ?? (unknown.push(`${noun} “${name}”`), [])));
  const among = (known) => (name) => known.find((each) => each === name);
  const [api] = found("API", [state.api], (name) => apis.find((each) => each.name === name));
  const [opened] = found("library", [state.library], libraryNamed);
  const chosen = found("library", state.libraries, libraryNamed);
  const keywords = found("keyword", state.keyword, among([NO_KEYWORD, ...(api?.keywords ?? allKeywords)]));
  const [level] = found("level", [state.level], among(["should", "all"]));
  const [inputs] = found("kind of inputs", [state.inputs], among(["ordinary"]));
  const gaps = (api && opened && api.cells[opened.index].gaps) || [];
  found("gap", [state.gap], (id) => (id === ACCURACY ? id : gaps.find((gap) => hasId(gap, id))));
  if (state.view && !byId(`view-${state.view}`)) unknown.push(`view “${state.view}”`);
  if (state.view === "accuracy") found("dtype", [state.part], among([...(byId("heat-dtype") ?? [])].map((o) => o.text)));
  return {
    api,
    opened,
    libraries: libraries.filter((each) => !chosen.length || chosen.includes(each) || each === opened),
    keywords: keywords.length ? keywords.filter((name) => name !== NO_KEYWORD) : null, // null is any
    dtypes: found("dtype", state.dtype, among(allDtypes)),
    level: level ?? "must",
    ordinary: Boolean(inputs),
    unknown,
  };
}
