"""What a baseline writes in short stands for just what it was made from."""

import tomllib
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from array_api_tests.results import catalogue
from array_api_tests.results.members import covers_text, entries_in, lines_of
from array_api_tests.results.shorthand import DTYPE_WORDS, WIDTH, dtypes_in, dtypes_text

QUICK = settings(max_examples=60, deadline=None, database=None, derandomize=True)
NAMES = st.sampled_from([*DTYPE_WORDS["standard"], "float16"])
FEW = st.sampled_from(["int8", "float32", "float64", "complex64"])
KEYS = st.sets(st.lists(NAMES, min_size=1, max_size=3).map(" & ".join), min_size=1)
PAIRS = st.sets(st.tuples(FEW, FEW).map(" & ".join), min_size=8)
AWKWARD = st.text(" ;|#\"'\\%41:,{}=\n\té\xa0\u2028", min_size=1) | st.sampled_from(
    ["in x", "a is b", "a/b: c", "{a}:", "a,", "x" * 130]
)
ENTRIES = st.fixed_dictionaries(
    {"id": st.tuples(st.sampled_from(["a", "b.*", "{c d}"]), st.sampled_from(["x", "y:"])).map("/".join)},
    optional={
        "kind": st.just("crash") | AWKWARD,
        "dtypes": st.sets(FEW, min_size=1).map(sorted),
        "when": st.just({"mode": ["compiled"]})
        | st.dictionaries(AWKWARD | st.just("in"), st.lists(AWKWARD, min_size=1), min_size=1),
        "seen_in": st.lists(AWKWARD, min_size=1),
        "run": st.just(False),
        "mode": st.just("compiled"),
    },
)


@QUICK
@given(KEYS | PAIRS | st.sets(NAMES, min_size=6))
def test_dtypes_come_back_as_they_were(keys):
    assert set(dtypes_in(dtypes_text(keys))) == keys


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("bool|float", ["bool", "float32", "float64"]),
        ("complex & same", ["complex64 & complex64", "complex128 & complex128"]),
        ("float & other", ["float32 & float64", "float64 & float32"]),
        ("none, float & int8", ["none", "float32 & int8", "float64 & int8"]),
    ],
)
def test_the_words_for_dtypes(text, keys):
    assert (dtypes_in(text), dtypes_text(keys)) == (keys, text)


def excused(entries):
    return {
        repr(sorted(({"mode": "eager"} | entry | {"dtypes": dtype}).items()))
        for entry in entries
        for dtype in entry.get("dtypes", [None])
    }


@QUICK
@given(st.lists(ENTRIES, min_size=1, max_size=4), st.data())
def test_entries_come_back_as_they_were(entries, data):
    other = data.draw(ENTRIES)
    entries += [entries[0] | {key: other[key]} for key in ("id", "dtypes", "mode") if key in other]
    entries += [entries[-1] | {"mode": "compiled"}]
    covers = tomllib.loads(f'covers = """\n{covers_text(entries)}"""')["covers"]
    assert excused(each for _, line in lines_of(covers) for each in entries_in(line, {})) == excused(entries)


def test_the_record_of_what_was_tested_is_short_and_exact():
    listed = catalogue.catalogue(1)
    ids = {name for name in listed if not name.startswith("fft.") and not name.endswith("/own-array")}
    ids = frozenset(ids - {"sin/nan"} | {"cos/own-array", "cos/of-a-later-release"})
    number, without, clauses = catalogue.spelled(ids)
    assert catalogue.tested_ids(number, without, clauses) == ids
    assert (len(without) < 3 * WIDTH, clauses) == (True, "cos/{of-a-later-release own-array}")
    assert catalogue.spelled(frozenset(["sin/nan"])) == (0, "", "sin/nan")


def test_the_catalogue_never_changes():
    """Saved baselines mean what they do by it."""
    assert zlib.crc32(" ".join(sorted(catalogue.catalogue(1))).encode()) == 0xA4B4CE72
