"""Where a checkout of the standard differs from spec-versions/."""

from collections.abc import Iterator, Mapping

from .checkout import Stub, normal_form
from .model import Api, Spec


def bullets(api: Api) -> int:
    """How many bullets of the standard's "Special cases" lists an API's clauses stand for."""
    return sum(
        clause.facts.get("bullets", 1)
        for clause in api.clauses.values()
        if clause.topic == "special-cases" and clause.level != "convention"
    )


def drift(spec: Spec, stubs: Mapping[str, Stub]) -> Iterator[str]:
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
