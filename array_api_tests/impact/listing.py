"""What `impact` prints: each library's gaps with their places, what it could not see, and a summary."""

import ast
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from ..results.comparison import Comparison
from ..results.gaps import Gap, standard
from ..results.markup import one_line
from ..results.terminal import counted, few
from ..results.titles import title_of
from ..results.wording import dtype_names
from .matching import Fit
from .meeting import Impact, Meeting, Tier
from .sources import Package
from .uses import COMPUTED, Use

_HEADINGS = {
    Tier.ALWAYS: "calls that cannot work",
    Tier.ORDINARY: "gaps on ordinary inputs",
    Tier.EDGE: "gaps at edges, such as NaN, signed zeros and huge values",
}
_SHOWN = {Tier.ALWAYS: (3, 10), Tier.ORDINARY: (3, 5), Tier.EDGE: (1, 1)}  # gaps and places of an entry
_NAMES, _DTYPES, _WIDTH = 12, 3, 110
_BLIND = (
    "Not seen: operators, indexing, members such as .T and .size, the dtypes and values that arrays have at "
    "run time, and calls inside other packages. A listed call meets a gap only with the data that it takes."
)


def listing(package: Package, impacts: Sequence[Impact], is_brief: bool, is_whole: bool) -> str:
    """`is_brief` leaves out the places, and `is_whole` shortens no list."""
    blocks = [] if is_brief else [block for impact in impacts for block in _library(impact, is_whole)]
    blocks += ["\n".join(_limits(package, impacts, is_whole)), "\n".join(_summary(package, impacts))]
    return "\n\n".join(blocks)


def _cut(text: str, width: int) -> str:
    line = one_line(text)
    return line if len(line) <= width else f"{line[: width - 3]}..."


def _place(use: Use) -> str:
    return f"{use.file}:{use.node.lineno}".replace("\n", "\\n")


def _names(words: str, names: Sequence[str], is_whole: bool) -> str:
    listed = few(names, len(names) if is_whole else _NAMES)
    return _wrapped(f"{words}: {listed}.")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _library(impact: Impact, is_whole: bool) -> Iterator[str]:
    name = one_line(f"{impact.column.name} {impact.column.version}")
    for tier, heading in _HEADINGS.items():
        if meetings := [meeting for meeting in impact.meetings if meeting.tier == tier]:
            yield f"== {name}: {heading}"
            yield from ("\n".join(_entry(meeting, is_whole)) for meeting in meetings)
    notes = {
        "Used, but not fully judged by this run": impact.unjudged,
        "Gaps on ordinary inputs that cannot be found in source": impact.unseen,
    }
    if lines := [_names(words, names, is_whole) for words, names in notes.items() if names]:
        yield f"== {name}: left open"
        yield "\n".join(lines)


def _sentence(gap: Gap) -> str:
    """With the id that `show` takes."""
    level = "" if gap.result.level == "must" else gap.result.level
    dtypes = "" if gap.in_any_dtype else few(dtype_names(gap.failures), _DTYPES)
    return one_line(f"{title_of(gap)} [{'; '.join(filter(None, [gap.result.id, level, dtypes]))}]")


def _entry(meeting: Meeting, is_whole: bool) -> Iterator[str]:
    gaps = list(dict.fromkeys(map(_sentence, meeting.gaps)))
    most_gaps, most_places = (len(gaps), len(meeting.places)) if is_whole else _SHOWN[meeting.tier]
    if meeting.absence:
        yield f"`{meeting.api}` {meeting.absence}"
    yield from gaps[:most_gaps]
    places = sorted(meeting.places.items(), key=lambda pair: (-pair[1], not pair[0].call))
    for use, fit in places[:most_places]:
        doubt = "  (depends on its arguments)" if fit is Fit.MAYBE else ""
        yield f"  {_place(use)}: {_cut(ast.unparse(use.node), 70)}{doubt}"
    rest = {"more gap": len(gaps) - most_gaps, "more place": len(places) - most_places}
    if more := [counted(count, noun) for noun, count in rest.items() if count > 0]:
        yield f"  and {' and '.join(more)}"


def _limits(package: Package, impacts: Sequence[Impact], is_whole: bool) -> Iterator[str]:
    yield _wrapped(_BLIND)
    columns = [impact.column for impact in impacts]
    known = {name for c in columns for name in (*c.by_api, *standard(c.report.spec_version).apis)}
    strays = [use for use in package.uses if use.api not in known and not use.api.startswith("__")]
    computed = [use for use in strays if use.api.endswith(COMPUTED)]
    notes = {
        "Names that are computed": list(dict.fromkeys(map(_place, computed))),
        "Names outside the standard, which no report judges": sorted(
            {use.api for use in strays if not use.api.endswith(COMPUTED)}
        ),
        "Keywords outside the standard": sorted(set(_stray_keywords(package.uses))),
        "Left out, as tests or by --exclude": [str(path) for path in package.left_out],
    }
    yield from (_names(words, names, is_whole) for words, names in notes.items() if names)
    yield from (_wrapped(caution.text) for caution in Comparison(columns).cautions)
    if package.unread:
        yield f"Could not parse {counted(len(package.unread), 'file')}:"
        yield from (f"  {one_line(line)}" for line in package.unread)


def _stray_keywords(uses: Iterable[Use]) -> Iterator[str]:
    for use in uses:
        if use.call and (api := standard("draft").apis.get(use.api)):
            named = (keyword.arg for keyword in use.call.keywords if keyword.arg)
            yield from (f"{use.api}({name}=)" for name in named if name not in api.parameters)


def _summary(package: Package, impacts: Sequence[Impact]) -> Iterable[str]:
    files = len({use.file for use in package.uses})
    uses, read = counted(len(package.uses), "use"), counted(package.files, "file")
    yield f"{uses} of the namespace, in {files} of {read}."
    if not package.uses:
        yield "If it is not called xp, name it, or the function that finds it, with --namespace."
        return
    rows = [["Places (APIs) that", "cannot work", "can meet an ordinary gap", "can meet a gap at an edge"]]
    for impact in impacts:
        counts = [f"{len(each)} ({len({use.api for use in each})})" for each in map(impact.places, Tier)]
        rows.append([one_line(f"{impact.column.name} {impact.column.version}"), *counts])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "   ".join([name.ljust(first), *map(str.rjust, cells, widths)])
