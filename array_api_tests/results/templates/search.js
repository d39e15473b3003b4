// Reads what is typed in the search box: names, calls as they are written in code, dtypes and libraries.
const FILLERS = ["in", "on", "with", "for", "and", "or"];
const DTYPE = /^(bool|(u?int|b?float|complex)\d+)$/;
// What other libraries call the standard's functions.
const OTHER_NAMES = new Map(
  Object.entries({
    absolute: "abs",
    amax: "max",
    amin: "min",
    arccos: "acos",
    arccosh: "acosh",
    arcsin: "asin",
    arcsinh: "asinh",
    arctan: "atan",
    arctan2: "atan2",
    arctanh: "atanh",
    array: "asarray",
    cat: "concat",
    clamp: "clip",
    concatenate: "concat",
    conjugate: "conj",
    cumprod: "cumulative_prod",
    cumsum: "cumulative_sum",
    power: "pow",
    transpose: "permute_dims",
  }),
);
const apiByName = new Map(apis.map((api) => [api.name.toLowerCase(), api]));

function librariesCalled(word) {
  const plain = (name) => name.toLowerCase().replaceAll("-", "_");
  const namesOf = ({ name, module, family, hardware, sampled }) => [
    ...[name, module, family, `py${family}`, module.split(".")[0], module.split(".")[0].split("_").at(-1)],
    ...(hardware === "CPU" ? ["cpu"] : ["gpu", "cuda"]),
    ...(sampled ? ["compiled", "jit"] : ["eager"]),
  ];
  return libraries.filter((library) => namesOf(library).map(plain).includes(plain(word)));
}

// `np.linalg.svd` is `linalg.svd`, and `jnp.concatenate` is `concat`.
function withoutNamespace(word) {
  const tails = word.split(".").map((_, index, parts) => parts.slice(index).join("."));
  const exact = tails.map((tail) => (apiByName.has(tail) ? tail : OTHER_NAMES.get(tail))).find((t) => apiByName.has(t));
  return exact ?? tails.find((tail) => apis.some((api) => allWordsOf(api).includes(tail))) ?? word;
}

// A call's arguments are dropped but for its keywords, as in "sort descending=". It may lack its last bracket.
function withoutArguments(text) {
  text = text.replace(/^\w+\[.*\] *=(?!=).*/, "__setitem__").replace(/^\w+\[/, "__getitem__[");
  const innermost = /[([]([^()[\]]*)(?:[)\]]|$)/;
  const keywords = (_, inside) => ` ${(inside.match(/\w+(?=\s*=(?!=))/g) ?? []).map((name) => `${name}= `).join("")}`;
  while (innermost.test(text)) text = text.replace(innermost, keywords);
  return text;
}

// The parts of a question in a text. `q` is what is left: phrases that name APIs, parted by commas.
function readSearch(text) {
  const typed = { keyword: [], dtype: [] };
  const named = [];
  const phrases = withoutArguments(text.toLowerCase().replace(/^\s*(can i use\b|\w+ = )|\?\s*$/g, ""))
    .split(",")
    .map((phrase) => {
      const words = [];
      for (const given of phrase.split(/\s+/).filter(Boolean)) {
        const [word, called] = [withoutNamespace(given), apiByName.has(given) ? [] : librariesCalled(given)];
        if (/^\w+=/.test(given)) typed.keyword.push(given.split("=")[0]);
        else if (called.length) named.push(called);
        else if (apiByName.get(words[0])?.keywords.includes(given)) typed.keyword.push(given);
        else if (DTYPE.test(word)) typed.dtype.push(word);
        else if (!FILLERS.includes(word) || text.trim() === given) words.push(word);
      }
      return words.join(" ");
    })
    .filter(Boolean);
  // Alone, a dtype is an API too.
  if (!phrases.length && !named.length && !typed.keyword.length)
    phrases.push(...typed.dtype.splice(0));
  // "torch compiled" narrows, and "torch jax" adds.
  const common = libraries.filter((library) => named.length && named.every((some) => some.includes(library)));
  const chosen = common.length ? common : unique(named.flat());
  return { ...typed, libraries: chosen.map(({ name }) => name), q: phrases.join(", ") };
}

// Each word of a phrase has to match. Names come before keywords, chapters and clauses.
function searched(q) {
  const phrases = q.split(", ").filter(Boolean);
  const found = phrases.flatMap((phrase) => {
    if (apiByName.has(phrase) && phrases.length > 1) return [apiByName.get(phrase)];
    const having = (wordsOf) => apis.filter((api) => phrase.split(" ").every((term) => wordsOf(api).includes(term)));
    const named = having((api) => api.name.toLowerCase());
    return named.length ? named : having(allWordsOf);
  });
  return phrases.length ? apis.filter((api) => found.includes(api)) : apis;
}

function allWordsOf(api) {
  const names = () => unique(api.cells.flatMap((cell) => cell.results.map((result) => result.clause.name)));
  return (api.words ??= [api.name, api.chapter, ...api.keywords, ...names().map((name) => `${api.name}/${name}`)]
    .join(" ")
    .toLowerCase());
}

const namedIn = (q) => q.split(", ").flatMap((phrase) => apiByName.get(phrase) ?? []);

// The state with what its search says moved to the keys of the pickers. `dropped` are keywords that the APIs lack.
function settled(given) {
  const { q, ...typed } = readSearch(given.q);
  const state = { ...given, q, dropped: [] };
  for (const [key, values] of Object.entries(typed)) if (values.length) state[key] = unique(values);
  const meant = namedIn(q).length ? namedIn(q) : searched(q);
  if (q && !state.api && meant.length) {
    const isTaken = (name) => name === NO_KEYWORD || meant.some((api) => api.keywords.includes(name));
    state.dropped = state.keyword.filter((name) => !isTaken(name));
    state.keyword = state.keyword.filter(isTaken);
  }
  return state;
}

// The rows of a table or a list: those that the search finds and that have the keywords, or that it names.
const apisAsked = (state, question) =>
  searched(state.q).filter(
    (api) => (question.keywords ?? []).every((name) => api.keywords.includes(name)) || namedIn(state.q).includes(api),
  );
