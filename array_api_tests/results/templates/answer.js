// Whether an API can be used on a library, with the keywords and dtypes of a question.
const VERDICTS = {
  yes: { mark: "✓", word: "Yes" },
  edges: { mark: "◕", word: "Edge gaps only" },
  partly: { mark: "◐", word: "Partly" },
  no: { mark: "✗", word: "No" },
  unsure: { mark: "?", word: "Not fully tested" },
  untested: { mark: "–", word: "Not tested" },
};
const LEVELS = { must: ["must"], should: ["must", "should"], all: ["must", "should", "convention", "proposal"] };
const counted = (number, noun, plural = `${noun}s`) => `${number} ${number === 1 ? noun : plural}`;
const isExtra = (dtype) => !data.standardDtypes.includes(dtype);
const hasVerdict = (result) => !["blocked", "skipped"].includes(result.outcome);

// A dtype outside the standard is judged by conventions alone, so asking for one brings those in.
const isAtLevel = (clause, question) =>
  LEVELS[question.level].includes(clause.level) || (clause.extra && question.dtypes.some(isExtra));
const fitsDtypes = (dtypes, question) =>
  !question.dtypes.length || dtypes.every((each) => question.dtypes.includes(each));
const fitsKeywords = (needs, without, { keywords }) =>
  !keywords || (needs.every((name) => keywords.includes(name)) && !without.some((name) => keywords.includes(name)));
const isMet = (gap, question) =>
  fitsKeywords(gap.needs, gap.without, question) &&
  (!gap.dtypes || gap.dtypes.some((each) => fitsDtypes(each, question)));

// All the cases of a blocked clause raised as its blocker does. If that cannot happen here, none was asked about.
function isBlockedHere(result, api, cell, question) {
  if (result.keyword) return fitsKeywords([result.keyword], [], question);
  const isBlocker = ({ clause, raises }) => raises && result.blockedBy === `${api.name}/${clause.name}`;
  const blockers = cell.gaps.filter((gap) => gap.breaches.some(isBlocker));
  return !blockers.length || blockers.some((gap) => isMet(gap, question));
}

function isRuledOut(gaps, cell, library, question) {
  const total = gaps.filter((gap) => gap.total && gap.needs.every((name) => question.keywords?.includes(name)));
  if (total.some((gap) => !gap.dtypes)) return true;
  const refused = (dtype) => total.some((gap) => gap.dtypes.some((mix) => mix.every((each) => each === dtype)));
  const tested = library.dtypes.filter((dtype) => cell.accepts?.includes(dtype));
  return question.dtypes.length ? question.dtypes.some(refused) : tested.length > 0 && tested.every(refused);
}

// Why the run has no evidence for a dtype, if it has none.
function outOfReach(dtype, cell, library) {
  if (!isExtra(dtype) && cell.accepts && !cell.accepts.includes(dtype))
    return `the standard does not define it for ${dtype}`;
  const isTested = !isExtra(dtype) || cell.results.some((result) => result.clause.extra && hasVerdict(result));
  if (!library.dtypes.includes(dtype) || !isTested) return `the run left out ${dtype}`;
}

// This and the next two give a verdict and its reason, if the report has no evidence for a "yes".
function lacked(api, cell, library, question) {
  if (cell.lacking) return ["no", `${capitalised(cell.lacking)}.`];
  const absent = [api.name, ...question.dtypes].find((dtype) => library.absent.includes(dtype));
  if (absent) return ["no", `The library has no working ${absent} on this device.`];
}

function untried(cell, results, question) {
  const behaviour = cell.results.some((result) => !result.clause.nominal)
    ? results.filter((r) => !r.clause.nominal)
    : results;
  if (behaviour.every((result) => result.outcome === "skipped")) {
    return ["untested", behaviour.length ? `Skipped: ${behaviour[0].note}.` : "No clause of this level was run."];
  }
  const keyword = question.keywords?.find((name) => !cell.keywords.includes(name));
  if (keyword) return ["untested", `No clause about ${keyword}= could be judged.`];
}

function doubt(cell, results, blocked, library, question) {
  if (blocked.length)
    return ["unsure", `${counted(blocked.length, "clause")} could not be judged. One ${blocked[0].note}.`];
  const reason = [
    ...question.dtypes.map((dtype) => outOfReach(dtype, cell, library)).map((why) => [why, why]),
    [library.partial || results.some((result) => result.partial), "some of its checks did not run"],
    [
      library.sampled && (question.dtypes.length || question.keywords?.length),
      "a compiled run tries only some dtypes and keywords",
    ],
    [library.sampled && !library.eager, "a compiled run tries few calls, and there is no eager run beside it"],
    [results.some(({ clause }) => cell.mocked.includes(clause)), "CUDA was mocked, and some clauses need a GPU"],
    [question.dtypes.length && !cell.accepts, "the report does not tell which dtypes were tried"],
  ].find(([applies]) => applies);
  return reason && ["unsure", `${capitalised(reason[1])}.`];
}

// `gaps` are those that count. `lesser` ones can be met by the same calls, but are of a level or at an edge
// that was not asked for. Those `aside` need other keywords or dtypes.
function answer(api, library, asked) {
  const cell = api.cells[library.index];
  if (!cell.results.length) return { verdict: "untested", reason: "It was not in this run.", gaps: [], lesser: [], aside: [] };
  const question = { ...asked, keywords: asked.keywords?.filter((name) => api.keywords.includes(name)) };
  const results = cell.results.filter((result) => isAtLevel(result.clause, question));
  const unreached = question.dtypes.map((dtype) => outOfReach(dtype, cell, library));
  const isBeyond = unreached.length > 0 && unreached.every(Boolean);
  const isHere = (gap) => isMet(gap, question) && (!isBeyond || gap.dtypes || gap.clause.name === "present");
  const counts = (gap) => isAtLevel(gap.clause, question) && !(question.ordinary && gap.edge);
  const gaps = cell.gaps.filter((gap) => isHere(gap) && counts(gap));
  const lesser = cell.gaps.filter((gap) => isHere(gap) && !counts(gap));
  const blocked = results.filter((result) => result.outcome === "blocked" && isBlockedHere(result, api, cell, question));
  const ifNoGap = (ordinary) =>
    (isBeyond && ["untested", `${capitalised(unreached[0])}.`]) ||
    untried(cell, results, question) ||
    doubt(cell, results, blocked.filter((result) => !(ordinary && result.edge)), library, question) || ["yes", ""];
  const ifGaps = () => {
    if (isRuledOut(gaps, cell, library, question)) return ["no", ""];
    if (!gaps.every((gap) => gap.edge)) return ["partly", ""];
    const [otherwise, why] = ifNoGap(true);
    return otherwise === "yes" ? ["edges", ""] : ["unsure", why];
  };
  const [verdict, reason] = lacked(api, cell, library, question) || (gaps.length ? ifGaps() : ifNoGap(question.ordinary));
  return { verdict, reason, gaps, lesser, aside: cell.gaps.filter((gap) => !isHere(gap)) };
}
