"""Where a checkout of the standard differs from spec-versions/."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from .checkout import Source, Stub, normal_form
from .loader import SITE, versions
from .model import BARE, Api, Clause, Spec
from .wording import recorded


def bullets(api: Api) -> int:
    """How many bullets of the standard's "Special cases" lists an API's clauses stand for."""
    return sum(
        clause.facts.get("bullets", 1)
        for clause in api.clauses.values()
        if clause.topic == "special-cases" and clause.level != "convention"
    )


def resting_on(spec: Spec, text: str) -> list[Clause]:
    """The clauses that were written from an API's docstring, or from a page."""
    clauses = [clause for clause in spec.clauses() if clause.level != "convention"]
    if text in spec.apis:
        # An operator takes its function's rules. What every API has comes from no one docstring.
        family = {name for name, api in spec.apis.items() if text in (name, api.family)}
        return [c for c in clauses if c.api in family and c.name not in BARE]
    page = f"{SITE}/{spec.version}/{text.removesuffix('.rst')}.html"
    return [clause for clause in clauses if clause.link.partition("#")[0] == page]


def listed(clauses: list[Clause]) -> str:
    """Their ids, or for a clause that many APIs share, its name and their number."""
    by_name = defaultdict(list)
    for clause in clauses:
        by_name[clause.name].append(clause.id)
    return ", ".join(
        ", ".join(ids) if len(ids) <= 3 else f"*/{name} ({len(ids)} APIs)" for name, ids in by_name.items()
    )


def drift(spec: Spec, source: Source) -> list[str]:
    return [*_facts(spec, source.stubs), *_wording(spec, source)]


def _wording(spec: Spec, source: Source) -> Iterator[str]:
    ours, earlier = recorded(spec.version), versions()[: versions().index(spec.version)]
    for text, theirs in source.digests.items():
        if theirs == ours.get(text) or not (text in spec.apis or text in source.pages):
            continue
        if same := [version for version in earlier if recorded(version).get(text) == theirs]:
            yield f"{text}: the checkout still has the wording of {same[-1]}"
        else:
            finding = "wording changed" if text in ours else "wording not recorded"
            yield f"{text}: {finding}; {_advice(spec, text)}"
    for page in ours:
        if page.endswith(".rst") and page not in source.pages:
            yield f"{page}: only in spec-versions"


def _advice(spec: Spec, text: str) -> str:
    clauses = resting_on(spec, text)
    own = [clause for clause in clauses if clause.api == text]
    if not own:
        return f"read again {listed(clauses)}" if clauses else "no clause cites it"
    operators = ", ".join(dict.fromkeys(clause.api for clause in clauses if clause.api != text))
    return f"read again {listed(own)}" + (f", and those of {operators}" if operators else "")


def _facts(spec: Spec, stubs: Mapping[str, Stub]) -> Iterator[str]:
    for name in sorted({*spec.apis, *stubs}):
        api, stub = spec.apis.get(name), stubs.get(name)
        if api is None:
            yield f"{name}{stubs[name].signature or ''}: only in the checkout"
        elif stub is None:
            yield f"{name}: only in spec-versions"
        else:
            if stub.signature not in (None, ours := normal_form(api.signature)):
                theirs = stub.signature or "none"
                yield f"{name}: signature {theirs} in the checkout, {ours or 'none'} in spec-versions"
            if stub.special_cases not in (None, bullets(api)):
                counts = f"{stub.special_cases} in the checkout, {bullets(api)} in spec-versions"
                yield f"{name}: special cases {counts}"
