// Whether an API can be used on a library, with the keywords and dtypes of a question.
const VERDICTS = {
  yes: { mark: "✓", word: "Yes" },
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
  const blockers = cell.gaps.filter((gap) => gap.raises && result.blockedBy === `${api.name}/${gap.clause.name}`);
  return !blockers.length || blockers.some((gap) => isMet(gap, question));
}

function isRuledOut(gaps, cell, library, question) {
  const total = gaps.filter((gap) => gap.total && gap.needs.every((name) => question.keywords?.includes(name)));
  if (total.some((gap) => !gap.dtypes)) return true;
  const refused = (dtype) => total.some((gap) => gap.dtypes.some((mix) => mix.every((each) => each === dtype)));
  const tested = library.dtypes.filter((dtype) => cell.accepts?.includes(dtype));
  return question.dtypes.length ? question.dtypes.some(refused) : tested.length > 0 && tested.every(refused);
}

// This and the next two give a verdict and its reason, if the report has no evidence for a "yes".
function outOfReach(cell, library, question) {
  const extraTested = cell.results.some((result) => result.clause.extra && hasVerdict(result));
  for (const dtype of question.dtypes) {
    if (library.absent.includes(dtype)) return ["no", `The library has no ${dtype} on this device.`];
    if (!isExtra(dtype) && cell.accepts && !cell.accepts.includes(dtype))
      return ["untested", `The standard does not define it for ${dtype}.`];
    if (!library.dtypes.includes(dtype) || (isExtra(dtype) && !extraTested))
      return ["untested", `The run left out ${dtype}.`];
  }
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
    [library.partial || results.some((result) => result.partial), "some of its checks did not run"],
    [
      library.sampled && (question.dtypes.length || question.keywords?.length),
      "a compiled run tries only some dtypes and keywords",
    ],
    [results.some(({ clause }) => cell.mocked.includes(clause)), "CUDA was mocked, and some clauses need a GPU"],
    [question.dtypes.length && !cell.accepts, "the report does not tell which dtypes were tried"],
  ].find(([applies]) => applies);
  return reason && ["unsure", `No gap was seen, but ${reason[1]}.`];
}

// `gaps` are those that count. `aside` need other keywords or dtypes, or are of a level that was not asked for.
function answer(api, library, question) {
  const cell = api.cells[library.index];
  const results = cell.results.filter((result) => isAtLevel(result.clause, question));
  const unreached = cell.results.length ? outOfReach(cell, library, question) : ["untested", "It was not in this run."];
  const counts = (gap) =>
    isAtLevel(gap.clause, question) && isMet(gap, question) && (!unreached || gap.clause.name === "present");
  const [gaps, aside] = [cell.gaps.filter(counts), cell.gaps.filter((gap) => !counts(gap))];
  const blocked = results.filter(
    (result) => result.outcome === "blocked" && isBlockedHere(result, api, cell, question),
  );
  const [verdict, reason] = (gaps.length && [isRuledOut(gaps, cell, library, question) ? "no" : "partly", ""]) ||
    unreached ||
    untried(cell, results, question) ||
    doubt(cell, results, blocked, library, question) || ["yes", ""];
  return { verdict, reason, gaps, aside };
}
