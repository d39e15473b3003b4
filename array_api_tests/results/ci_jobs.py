"""Which of the CI jobs that a baseline records a run belongs to, or comes nearest to."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import Any

from ..errors import plain
from ..inputs.dtypes import HALF_PRECISION
from .tested import Tested

_RELEASE = re.compile(r"\b[0-9]{1,9}(\.[0-9]{1,9})+")
# From what changes a library's answers most to what changes them least.
_SETUP = ("library", "gpu", "wraps", "numpy", "platform", "cpu", "cpu-settings", "blas-settings")


def own_record(records: Sequence[Tested], now: Tested) -> Tested | None:
    """The record of the job that a run repeats, with the same release of the library or a later one."""
    kin = [each for each in records if each.applies_to(now.facts) and _is_kin(each, now)]
    if same := [each for each in kin if is_same_job(each, now)]:
        return max(same, key=lambda each: bool(each.setup))
    # A version of the standard that the user chose is another job. A claimed one moves with the library.
    line = [
        each
        for each in kin
        if each.setup and (each.version == now.version or "version" in each.claims.keys() & now.claims)
    ]
    # Where several series are recorded side by side, only the latest moves on to another.
    series = min(release(now)[:2], max((release(each)[:2] for each in line), default=()))
    older = [each for each in line if release(each)[:2] == series and release(each) < release(now)]
    asked_no_more = [each for each in older if each.version <= now.version and _dtypes(each) <= _dtypes(now)]
    return max(asked_no_more, key=lambda each: (len(each.dtypes), release(each)), default=None)


def is_same_job(record: Tested, now: Tested) -> bool:
    if not (_is_kin(record, now) and record.version == now.version and _dtypes(record) == _dtypes(now)):
        return False
    if not record.setup:
        return True
    return release(record) == release(now) and _but_version(record.claims) == _but_version(now.claims)


def nearest(records: Sequence[Tested], now: Tested) -> list[Tested]:
    """Those that ran on what is most like a run's setup."""
    found = list(records)
    for key in _SETUP:
        found = [each for each in found if _fact(each, key) == _fact(now, key)] or found
    latest = max((release(each) for each in found if release(each) <= release(now)), default=None)
    return [each for each in found if release(each) == latest] or found


def release(record: Tested) -> tuple[int, ...]:
    """Without any suffix, so that the nightly builds of a release are one. Empty if it is no number."""
    match = _RELEASE.search(record.setup.get("release", ""))
    return tuple(map(int, match[0].split("."))) if match else ()


def has_options_of(record: Tested, now: Tested) -> bool:
    """Whether the user chose alike. A version that the library claims is no choice."""
    is_as_recent = record.version == now.version or ("version" in now.claims and record.version < now.version)
    return is_as_recent and _but_version(record.options) == _but_version(now.options)


def name_for(record: Tested, records: Sequence[Tested]) -> str:
    """As few words as tell it from the others."""
    rivals = [dict(_words(each)) for each in records if each.setup and each.mode == record.mode]
    words = []
    for key, word in _words(record) if record.setup else ():
        if word and any(rival[key] != word for rival in rivals):
            words.append(word)
            rivals = [rival for rival in rivals if rival[key] == word]
    name = plain(", ".join(words)) or ("main" if record.setup else "earlier")
    taken = {each.name for each in records}
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _words(record: Tested) -> Iterator[tuple[str, str]]:
    setup = record.setup
    yield "release", f"{setup.get('library')} {'.'.join(map(str, release(record)[:2]))}"
    for key in ("wraps", "gpu", "platform"):
        yield key, setup.get(key, "")
    for key in ("numpy", "cpu"):
        yield key, f"{key} {setup[key]}" if key in setup else ""
    for key in ("cpu-settings", "blas-settings"):
        yield key, setup.get(key, "")
    for key in ("device", "version", "profile"):
        yield key, f"{key} {record.options.get(key)}"
    yield "dtypes", f"{len(_dtypes(record))} dtypes"


def _is_kin(record: Tested, now: Tested) -> bool:
    """Alike in all that a new release of the library leaves as it is."""
    if _but_version(record.options) != _but_version(now.options) or record.devices != now.devices:
        return False
    if record.setup:
        return record.mode == now.mode and all(_fact(record, key) == _fact(now, key) for key in _SETUP)
    # Format 2 does not say what it ran on, nor what only its draws found. Any doubt makes it another job.
    return record.draws == now.draws and now.setup.keys().isdisjoint(("wraps", "cpu-settings"))


def _fact(record: Tested, key: str) -> str:
    text = record.setup.get(key, "")
    match = _RELEASE.search(text) if key in ("wraps", "numpy") else None
    return text[: match.end()] if match else text


def _dtypes(record: Tested) -> set[str]:
    """Extra dtypes change no other result, so runs with and without them are one job."""
    return set(record.dtypes).difference(HALF_PRECISION)


def _but_version(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key != "version"}
