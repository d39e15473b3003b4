"""Short texts for sets of ids and of dtypes. Each stands for exactly the set that it was made from."""

import math
import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations, product
from urllib.parse import quote, unquote

WIDTH = 120
_MOST = 20_000  # that one product may stand for; the standard has fewer ids
_NAMES = r"(\{[^{}/]*\}|[^\s{}/,]+)"
_IDS = re.compile(rf"\s*{_NAMES}/{_NAMES}(?:,(?=.))?")
LAST_ID = r"(/(?=[\w*-]+:)|\}(?=:))"  # the slash or brace before a kind: a line has only one

# Saved files depend on these, so they do not follow the standard when it gains a dtype.
_SIGNED, _UNSIGNED = ("int8", "int16", "int32", "int64"), ("uint8", "uint16", "uint32", "uint64")
_FLOAT, _COMPLEX = ("float32", "float64"), ("complex64", "complex128")
_STANDARD = ("bool", *_SIGNED, *_UNSIGNED, *_FLOAT, *_COMPLEX)
DTYPE_WORDS = {
    "standard": _STANDARD,
    "numeric": _STANDARD[1:],
    "integer": _SIGNED + _UNSIGNED,
    "signed": _SIGNED,
    "unsigned": _UNSIGNED,
    "floating": _FLOAT + _COMPLEX,
    "float": _FLOAT,
    "complex": _COMPLEX,
}
_SAME, _OTHER = "same", "other"

Product = tuple[frozenset[str], ...]


def escaped(text: str, also: str = "") -> str:
    """With %XX for all that would be read as something else, or lost when a line is wrapped."""
    special = rf'[;|#"\\\x00-\x1f\x7f-\x9f{also}]|%(?=\w\w)|[^\S ]|^ | (?= |\Z)|,\Z|{LAST_ID}'
    return re.sub(special, lambda match: quote(match[0], safe=""), text)


def wrapped(lines: Iterable[Sequence[str]]) -> str:
    """A row or more for each line. Of its parts, only a long one is broken."""
    rows: list[str] = []
    for parts in lines:
        # NUL stands in for a space that must stay. The key comes before the first row, and quotes after any.
        line = "; ".join(part.replace(" ", "\0") if len(part) < WIDTH / 3 else part for part in parts)
        rows += textwrap.wrap(
            line,
            WIDTH - len('"""'),
            initial_indent="" if rows else " " * len('clauses = """'),
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
    return "\n".join(rows).replace("\0", " ").lstrip()


def id_groups(ids: Iterable[str]) -> list[str]:
    """Such as `{add subtract}/{dtype values}` and `sin/nan`."""

    def braced(names: frozenset[str]) -> str:
        text = " ".join(escaped(name, " {}/,:") for name in sorted(names))
        return f"{{{text}}}" if len(names) > 1 else text

    rows = [name.partition("/")[::2] for name in ids]
    ways = [sorted("/".join(map(braced, each)) for each in _products(rows, way)) for way in ((0, 1), (1, 0))]
    return min(ways, key=lambda groups: len(" ".join(groups)))


def ids_in(text: str) -> list[str]:
    """Raises `ValueError` if the text is not made of such groups."""
    ids, start, text = [], 0, text.strip()
    while start < len(text):
        if not (match := _IDS.match(text, start)):
            raise ValueError(f"{text[start:].split()[0]!r} is not of the form API/clause or {{a b}}/{{c d}}.")
        slots = [re.findall(r"[^\s{},]+", names) for names in match.groups()]
        ids += [unquote("/".join(each)) for each in _expanded(slots)]
        start = match.end()
    return ids


def dtypes_text(keys: Iterable[str]) -> str:
    """Such as `bool|float, signed & int8, complex & same`."""
    rows = {tuple(key.split(" & ")) for key in keys}
    pairs, parts = {row for row in rows if len(row) == 2}, []
    names = _in_order({name for pair in pairs for name in pair})
    for first in names:  # each set of which all mixed pairs are there
        mixing = [first]
        for name in names:
            if all(name != each and {(name, each), (each, name)} <= pairs for each in mixing):
                mixing.append(name)
        if len(mixing) > 2 or (len(mixing) == 2 and "|" not in _slot_text(mixing)):
            parts.append(f"{_slot_text(mixing)} & {_OTHER}")
            pairs = pairs.difference(permutations(mixing, 2))
    if doubled := [name for name in names if (name, name) in pairs]:
        parts.append(f"{_slot_text(doubled)} & {_SAME}")
    left = [row for row in rows if len(row) != 2 or (row in pairs and row[0] != row[1])]
    return min(", ".join(_dtype_products(rows)), ", ".join(parts + _dtype_products(left)), key=len)


def dtypes_in(text: str) -> list[str]:
    """The names are not checked."""
    rows: list[Sequence[str]] = []
    for part in text.split(","):
        words = [[word.strip() for word in slot.split("|")] for slot in part.split("&")]
        slots = [[name for word in slot for name in DTYPE_WORDS.get(word, [unquote(word)])] for slot in words]
        if slots[1:] == [[_SAME]]:
            rows += [(name, name) for name in slots[0]]
        elif slots[1:] == [[_OTHER]]:
            rows += [(one, other) for one, other in _expanded([slots[0]] * 2) if one != other]
        else:
            rows += _expanded(slots)
    return [" & ".join(row) for row in rows]


def _dtype_products(rows: Collection[Sequence[str]]) -> list[str]:
    texts = []
    for length in sorted({len(row) for row in rows}):
        found = _products([row for row in rows if len(row) == length], range(length)[::-1])
        texts += sorted(" & ".join(map(_slot_text, each)) for each in found)
    return texts


def _slot_text(names: Collection[str]) -> str:
    left, words = set(names), {}  # each word by its first dtype
    for word, members in DTYPE_WORDS.items():
        if left.issuperset(members):
            left -= set(members)
            words[members[0]] = word
    return "|".join(words.get(name) or escaped(name, " &,") for name in _in_order([*left, *words]))


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (_STANDARD.index(name) if name in _STANDARD else math.inf, name))


def _products(rows: Iterable[Sequence[str]], slots: Iterable[int]) -> list[Product]:
    """Joins rows that differ in one slot only, for each slot in turn."""
    found = [tuple(frozenset([name]) for name in row) for row in rows]
    for slot in slots:
        joined: dict[tuple[Product, Product], set[str]] = {}
        for each in found:
            joined.setdefault((each[:slot], each[slot + 1 :]), set()).update(each[slot])
        found = [(*before, frozenset(names), *after) for (before, after), names in joined.items()]
    return found


def _expanded(slots: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    if not 0 < (count := math.prod(map(len, slots))) <= _MOST:
        raise ValueError(f"a group stands for more than {_MOST} names." if count else "a group is empty.")
    return list(product(*slots))
