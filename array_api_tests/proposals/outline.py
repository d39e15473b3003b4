"""Writes the outline of a proposal from a branch's edits. It takes over names and signatures, never prose."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import wrap

from ..errors import UsageError, plain
from ..spec import Api, load_spec, releases
from ..spec.branch import NEW, REMOVED, SIGNATURE, SPECIAL_CASES, WORDING, Edit
from ..spec.checkout import Stub
from ..spec.drift import listed, resting_on
from ..spec.model import parse_signature
from .validation import with_defaults

_PROPOSAL = """\
# Started from a branch of the standard. The keys are described in docs/proposals.md.
# Write each clause in your own words. One of today that no longer holds:   NAME = {{ withdrawn = true }}
format = 1
title = {title}
# link = "https://github.com/data-apis/array-api/pull/NUMBER"  # TODO
"""
_CHECKS = '''\
"""Each check skips its clause until it is written, so that no library is said to conform too soon.

A finished one, after docs/writing-checks.md:

    @check("positive", clauses=["new-array"])
    @over(x=arrays())
    def test_new_array(run, x):
        return Case(Call("positive", x), {"new-array": Independent()})
"""

from array_api_tests.api import check
'''
_CHECK = """

@check({api}, clauses=[{clause}])
def {function}(run):
    run.skip("TODO: its check is not written yet")
"""
# Every version has it, so it can hold a clause until the author finds the right API.
_ANY_API = "__array_namespace__"


@dataclass
class _Section:
    """All that the outline says about one API."""

    notes: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # lines of its [api.NAME]
    clauses: dict[str, tuple[str, str]] = field(default_factory=dict)  # the topic, and what to say


def outline(name: str, edits: Sequence[Edit]) -> tuple[str, str]:
    """The text of proposal.toml, and of checks.py."""
    sections: dict[str, _Section] = defaultdict(_Section)
    removed = {edit.name for edit in edits if REMOVED in edit.changes}
    for edit in edits:
        if edit.stub:
            _describe(edit, edit.stub, sections[edit.name])
        elif edit.name in removed:
            _add_removal(edit.name, sections)
        else:
            _add_page(edit, sections, removed)
    overlay = [_PROPOSAL.format(title=_quoted(f"TODO: one line that describes {plain(name)}"))]
    overlay += ["\n".join(_lines(api, section)) + "\n" for api, section in sections.items()]
    checks = [
        _CHECK.format(api=_quoted(api), clause=_quoted(clause), function=_slug(f"test {api} {clause}", "_"))
        for api, section in sections.items()
        for clause in section.clauses
    ]
    return "\n".join(overlay), _CHECKS + "".join(checks)


def _describe(edit: Edit, stub: Stub, section: _Section) -> None:
    section.notes.append(f"Changed ({', '.join(edit.changes)}) in {edit.where}.")
    api = load_spec("draft").apis.get(edit.name)
    # A proposal is laid over the latest release unless told otherwise, and that may lack what the draft has.
    is_unreleased = edit.name not in load_spec(releases()[-1]).apis
    if is_unreleased:
        section.keys += _introduction(edit, stub, api)
    if stub.signature and (is_unreleased or SIGNATURE in edit.changes):
        section.keys.append(_signature_key(stub.signature))
    if NEW in edit.changes:
        section.keys.append('# accepts = ["real"]  # TODO: the dtype categories of its input')
        section.keys.append('# like = "exp"  # inherits the space and clauses of an API that it resembles')
        section.clauses = {
            topic: (topic, f"the {topic} of the result") for topic in ("values", "dtype", "shape")
        }
    elif api:
        section.notes.append(f"TODO: change or withdraw any of {_clauses_on(edit.name)}.")
        section.clauses |= dict(_parameter_clauses(api, stub) if SIGNATURE in edit.changes else ())
    if SPECIAL_CASES in edit.changes or (NEW in edit.changes and stub.special_cases):
        section.clauses["listed-cases"] = "special-cases", f"the special cases, now {stub.special_cases}"
    if WORDING in edit.changes and not section.clauses:
        section.clauses["new-wording"] = "values", "what the new wording requires, under the right topic"


def _add_removal(name: str, sections: dict[str, _Section]) -> None:
    api = load_spec(releases()[-1]).apis.get(name)
    if api and api.kind != "dtype":
        sections[name] = _Section(["The branch removes it."], ["withdrawn = true"])
    else:  # a proposal cannot withdraw it from a release
        sections[_ANY_API].clauses[_slug(f"no {name}")] = "signature", f"what the removal of {name} means"


def _introduction(edit: Edit, stub: Stub, api: Api | None) -> Iterator[str]:
    neighbours = [load_spec("draft").apis[name] for name in edit.neighbours]
    chapters = Counter(each.chapter for each in neighbours if not each.syntax)  # it is hardly an operator
    if api or (chapters and stub.file):
        yield f"chapter = {_quoted(api.chapter if api else chapters.most_common(1)[0][0])}"
    else:
        yield 'chapter = "utility"  # TODO: no chapter of today defines it'
    if stub.kind != "function":
        # Only prose names a dtype or a reflected operator, and gives no signature.
        yield f"kind = {_quoted(stub.kind or ('attribute' if edit.name.startswith('__') else 'constant'))}"


def _signature_key(signature: str) -> str:
    try:
        with_defaults(signature, {})
    except UsageError as error:
        return f'signature = "(*args)"  # TODO: {plain(str(error))}'
    return f"signature = {_quoted(signature)}"


def _parameter_clauses(api: Api, stub: Stub) -> Iterator[tuple[str, tuple[str, str]]]:
    try:
        parameters = parse_signature(stub.signature or "()")
    except ValueError:  # the key `signature` is marked for it
        return
    for name, parameter in parameters.items():
        if name not in api.parameters:
            yield _slug(f"with {name}"), ("values", f"what {name} does")
        elif parameter.default != api.parameters[name].default and parameter.default is not parameter.empty:
            yield _slug(f"without {name}"), ("values", f"what happens when {name} is left out")


def _add_page(edit: Edit, sections: dict[str, _Section], removed: set[str]) -> None:
    """A clause belongs to an API, so a page's goes to one that the page is about."""
    related = [*edit.neighbours, *(clause.api for clause in resting_on(load_spec("draft"), edit.name))]
    released = load_spec(releases()[-1]).apis
    usable = (n for n in related if n in released and n not in removed and released[n].kind != "dtype")
    section = sections[next(usable, _ANY_API)]
    section.notes.append(f"Changed (wording) in {edit.where}. TODO: move its clause to the APIs it concerns.")
    section.notes.append(f"TODO: change or withdraw any of {_clauses_on(edit.name)}.")
    page = edit.name.removesuffix(".rst")
    section.clauses[_slug(f"page {page.partition('/')[2]}")] = "values", f"what {plain(page)} now requires"


def _clauses_on(text: str) -> str:
    clauses = resting_on(load_spec("draft"), text)
    return listed([clause for clause in clauses if clause.api == text] or clauses) or "today's clauses"


def _lines(api: str, section: _Section) -> Iterator[str]:
    key = api if re.fullmatch(r"\w+", api, re.ASCII) else _quoted(api)
    for note in section.notes:
        yield from (f"# {line}" for line in wrap(plain(note, 4000), 108, break_on_hyphens=False))
    if section.keys:
        yield from (f"[api.{key}]", *section.keys)
    if section.clauses:
        yield ("\n" if section.keys else "") + f"[clauses.{key}]"
    for name, (topic, what) in section.clauses.items():
        says = _quoted(f"TODO: describe {what}.")
        yield f'{name} = {{ topic = "{topic}", says = {says} }}'


def _quoted(text: str) -> str:
    """As a string of both TOML and Python."""
    return json.dumps(text, ensure_ascii=False)


def _slug(text: str, joint: str = "-") -> str:
    return joint.join(re.findall(r"[a-z0-9]+", text.lower()))
