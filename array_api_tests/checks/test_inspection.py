"""The inspection functions: the form of their answers, and whether the library behaves as they say."""

from typing import Any

from ..api import AllOf, Call, Case, Code, Holds, Obeys, Run, check, dt
from ..errors import Blocked
from ..expectations.basic import Expectation, HasType
from ..target.library import INFO, Device
from .witnesses import made, share_a_device

IS_DICT = HasType("isinstance(out, dict)", "type(out)")


def _rule(rule: Any, **values: Any) -> Obeys:
    return Obeys(rule, of=["out", "xp"], raw=True, **values)


def _ways_to_name(run: Run) -> list[tuple[Device, dict[str, Code | None]]]:
    """Each device, with the keywords that ask about it."""
    current = run.device if run.target.adapter.use_device else run.target.default_device
    ways: list[tuple[Device, dict[str, Code | None]]] = [(current, {}), (current, {"device": None})]
    return ways + [(device, {"device": device.argument}) for device in run.target.devices if device.source]


def _needs_device_attribute(run: Run) -> None:
    if run.target.default_device.reported is None:
        raise Blocked("device", "is missing or does not tell where an array is")


def _needs_device_keyword(run: Run) -> None:
    if not made(run.target.xp, device=None):
        raise Blocked("zeros", "is missing or takes no device=")


@check("__array_namespace_info__", clauses=["values"], implicit=False)
def test_namespace_info(run: Run) -> None:
    # A function that is missing fails under its own name.
    names = [name.removeprefix("info.") for name in run.spec.apis if name.startswith("info.")]
    holds = Holds(f"any(hasattr(out, name) for name in {names})")
    run.verify(Case(Call(run.api.name), {"values": holds}))


def reaches_max_dimensions(capabilities: Any, xp: Any) -> str | None:
    limit = capabilities["max dimensions"]
    if limit is not None and (type(limit) is bool or not isinstance(limit, int) or limit < 0):
        return f"'max dimensions' is {limit!r}"
    rank = 32 if limit is None else min(limit, 256)
    if made(xp) and not made(xp, (1,) * rank):
        return f"'max dimensions' is {limit}, but no array with {rank} axes can be made"
    return None


@check("info.capabilities", clauses=["flags", "max-dimensions"], implicit=False)
def test_capabilities(run: Run) -> None:
    flags = [HasType(f"isinstance(out.get({flag!r}), bool)") for flag in run.api.facts["flags"]]
    expect = {"flags": AllOf(IS_DICT, *flags), "max-dimensions": _rule(reaches_max_dimensions)}
    run.verify(Case(Call(run.api.name), expect))


def is_the_default_device(device: Any, xp: Any) -> str | None:
    if device is None or share_a_device(made(xp, device=device), made(xp)):
        return None
    return f"arrays made with device={device!r} are not where those made without it are"


@check("info.default_device", clauses=["values"], implicit=False)
def test_default_device_is_true(run: Run) -> None:
    _needs_device_attribute(run)
    _needs_device_keyword(run)
    if run.device.source and run.target.adapter.use_device:
        run.skip("the chosen device is the current one only during a call")
    else:
        run.verify(Case(Call(run.api.name), {"values": _rule(is_the_default_device)}))


def are_usable(devices: Any, xp: Any) -> str | None:
    refused = [device for device in devices if not made(xp, device=device)]
    return f"no array can be made with device={refused[0]!r}" if refused else None


def include_the_default(devices: Any, xp: Any) -> str | None:
    if any(share_a_device(made(xp, device=device), made(xp)) for device in devices):
        return None
    return f"none of {devices!r} is where new arrays are made"


@check("info.devices", clauses=["container", "usable", "has-default"], implicit=False)
def test_devices(run: Run) -> None:
    call = Call(run.api.name)
    container = HasType(f"isinstance(out, {run.api.facts['container']})", "type(out)")
    run.verify(Case(call, {"container": container}))
    _needs_device_keyword(run)
    run.verify(Case(call, {"usable": _rule(are_usable)}))
    _needs_device_attribute(run)
    run.verify(Case(call, {"has-default": _rule(include_the_default)}))


@check(
    "info.default_dtypes", clauses=["keys", "values", "matching-precision", "wide-indices"], implicit=False
)
def test_default_dtypes(run: Run) -> None:
    def is_one_of(kind: str, dtypes: Any) -> Holds:
        tests = [f"out[{kind!r}] == xp.{dtype}" for dtype in dtypes if run.target.knows(dtype)]
        due = " or ".join(f"xp.{dtype}" for dtype in dtypes)
        return Holds(f"{kind!r} in out and ({' or '.join(tests) or False})", f"out.get({kind!r})", due)

    for device, keywords in _ways_to_name(run):
        call = Call(run.api.name, **keywords)
        for kind, allowed in dt.DEFAULTS.items():
            if all(map(run.is_skipped, allowed)):
                continue
            expect: dict[str, Expectation] = {"keys": AllOf(IS_DICT, is_one_of(kind, allowed))}
            # This is a vote among the inspection function and two functions that use the default.
            if chosen := run.target.default_dtype(kind, device):
                expect["values"] = is_one_of(kind, [chosen])
                real = run.target.default_dtype("real floating", device)
                if kind == "complex floating" and real:
                    expect["matching-precision"] = is_one_of(kind, [dt.complex_of(real)])
            if kind == "indexing" and "int64" in device.dtypes and run.target.ask("np.intp(0).nbytes") == 8:
                expect["wide-indices"] = is_one_of(kind, ["int64"])
            run.verify(Case(call, expect, [chosen or allowed[0]]))


def are_named_dtypes(listed: Any, xp: Any, names: list[str]) -> str | None:
    for name, dtype in listed.items():
        if name not in names:
            return f"{name!r} is not the name of a standard dtype"
        if hasattr(xp, name) and not dtype == getattr(xp, name):  # noqa: SIM201 - dtypes need only ==
            return f"{name!r} stands for {dtype!r}"
    return None


def can_be_made(listed: Any, xp: Any, device: Any, dtype: str) -> str | None:
    if dtype not in listed or not hasattr(xp, dtype) or not made(xp, device=device):
        return None
    if any(x.dtype == getattr(xp, dtype) for x in made(xp, dtype=getattr(xp, dtype), device=device)):
        return None
    return f"{dtype} is listed, but no array of it can be made"


def is_listed_if_it_works(listed: Any, xp: Any, device: Any, dtype: str) -> str | None:
    if dtype in listed:
        return None
    try:
        _, x, _ = arrays = made(xp, (2, 2), dtype=getattr(xp, dtype), device=device)
        arrays += [x & x, xp.logical_not(x)] if dtype == "bool" else [x + x, x * x, -x, x @ x]
        works = all(array.dtype == getattr(xp, dtype) for array in arrays) and bool(xp.all(x == x))
    except Exception:
        return None
    return f"{dtype} works on this device, but is not listed" if works else None


@check("info.dtypes", clauses=["values", "only-supported", "all-supported"], implicit=False)
def test_dtypes(run: Run) -> None:
    names = run.spec.dtypes("all")
    sample = run.target.ask(run.target.transfer.dtype_source(run.dtypes()[0]))
    tells_dtypes = run.target.ask("any(x.dtype == d for x in made(xp, dtype=d))", made=made, d=sample)
    for device, keywords in _ways_to_name(run):
        for kind in ({}, {"kind": None}):
            rule = _rule(are_named_dtypes, names=names)
            run.verify(Case(Call(run.api.name, **keywords, **kind), {"values": AllOf(IS_DICT, rule)}))
        if not tells_dtypes:
            raise Blocked("dtype", "is wrong for a new array")
        call = Call(run.api.name, **keywords, kind=None)
        for dtype in [name for name in names if not run.is_skipped(name)]:
            parts = {"of": ["out", "xp", device.source or "None"], "raw": True, "dtype": dtype}
            expect = {"only-supported": Obeys(can_be_made, **parts)}  # type: ignore[arg-type]
            if device.holds_data:  # where nothing is computed, anything seems to work
                expect["all-supported"] = Obeys(is_listed_if_it_works, **parts)  # type: ignore[arg-type]
            run.verify(Case(call, expect, [dtype]))


@check("info.dtypes", clauses=["kind"], implicit=False)
def test_dtypes_of_a_kind(run: Run) -> None:
    unions = [("bool",), ("real floating", "signed integer"), ("integral", "unsigned integer", "bool")]
    unions += [("signed integer", "integral")]
    for device, keywords in _ways_to_name(run):
        everything = f"{INFO}.dtypes(device={device.source}, kind=None)"
        for kind in [*run.spec.facts["dtype-kinds"], *unions]:
            members = run.spec.dtypes(*([kind] if isinstance(kind, str) else kind))
            narrowed = Holds(f"set(out) == set({everything}) & set({members})", "list(out)")
            named = _rule(are_named_dtypes, names=members)
            run.verify(Case(Call(run.api.name, **keywords, kind=kind), {"kind": AllOf(narrowed, named)}))
