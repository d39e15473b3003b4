// What page_data.py packed. The page's scripts are joined into one module, in the order that page.py gives.
const data = await (async () => {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
})();
const textOf = (numbers) => numbers.map((number) => data.lines[number]).join("\n");
const unique = (values) => [...new Set(values)];

// `nominal` clauses are about the name and the signature, and `extra` ones about dtypes outside the standard.
const clauses = data.clauses.map(([name, level, says, link, topic, extra]) => ({
  name,
  level,
  says,
  link,
  topic,
  nominal: topic === "signature",
  extra,
}));
const plainPasses = clauses.map((clause) => ({ clause, outcome: "passed", note: "" }));
const unpackResult = ([clause, outcome, note, partial, blockedBy, keyword, edge]) => ({
  clause: clauses[clause],
  outcome,
  note: data.lines[note],
  partial,
  blockedBy,
  keyword,
  edge,
});

const libraries = data.libraries.map((library, index) => ({ ...library, index }));
const apis = data.apis;
for (const api of apis) {
  for (const cell of api.cells) {
    cell.results = cell.results.map((packed) => (Array.isArray(packed) ? unpackResult(packed) : plainPasses[packed]));
    cell.mocked = cell.mocked.map((number) => clauses[number]);
    for (const gap of cell.gaps) {
      for (const breach of gap.breaches) breach.clause = clauses[breach.clause];
      ({ id: gap.id, clause: gap.clause } = gap.breaches[0]);
    }
  }
}
const allDtypes = unique([...data.standardDtypes, ...libraries.flatMap((library) => library.dtypes)]);
const allKeywords = unique(apis.flatMap((api) => api.keywords)).sort();
