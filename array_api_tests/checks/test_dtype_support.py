"""Libraries and devices that have only some of the dtypes."""

from typing import Any

import numpy as np

from ..api import Array, Call, Case, Code, Holds, Obeys, Raises, Run, check
from ..expectations.basic import HasType
from ..target.library import Device


def has_one_of(xp: Any, names: list[str]) -> str | None:
    info = xp.__array_namespace_info__()
    if any(name in info.dtypes(device=device, kind=None) for device in info.devices() for name in names):
        return None
    return f"no device has {' or '.join(names)}"


@check("info.dtypes", clauses=["minimum"], implicit=False)
def test_minimum_of_dtypes(run: Run) -> None:
    for kind in ("bool", "integral", "real floating"):
        names = run.spec.dtypes(kind)
        is_listed = Holds(f"any(name in out for name in {names})", "list(out)")
        # The default device usually settles it, and then `devices()` need not work.
        is_at_hand = any(name in run.target.default_device.dtypes for name in names)
        rule = is_listed if is_at_hand else Obeys(has_one_of, "xp", raw=True, names=names)
        run.verify(Case(Call("info.dtypes", kind=None), {"minimum": rule}, names[:1]))


def _request(run: Run, dtype: str, device: Device) -> Call:
    # As source, because a case that names a dtype which its device lacks is left out.
    name, wanted = run.api.name, Code(f"xp.{dtype}")
    x = Array(np.ones(2, device.dtypes[0])).on(device)
    if name == "astype":
        return Call(name, x, wanted, device=device.argument)
    fill = True if dtype == "bool" else 1
    special = {"asarray": ([fill],), "full": (2, fill), "full_like": (x, fill), "linspace": (0, 1, 2)}
    args = special.get(name, (x,) if name.endswith("_like") else (2,))
    return Call(name, *args, dtype=wanted, device=device.argument)


@check(clauses=["unsupported-dtype"], implicit=False)
def test_unsupported_dtype_is_refused(run: Run) -> None:
    accepted = run.spec.dtypes(*run.api.facts.get("accepts", ["all"]))
    named = [dtype for dtype in accepted if run.target.knows(dtype) and not run.is_skipped(dtype)]
    for device in run.target.devices:
        had = [dtype for dtype in named if dtype in device.dtypes]
        lacking = [dtype for dtype in named if dtype not in had]
        # Else an error would say nothing about the dtype.
        if lacking and (not had or run.peek(_request(run, had[0], device)).error is not None):
            run.skip("the call does not work even in a dtype that the device has")
            continue
        for dtype in lacking:
            # A device that makes the array has the dtype after all, which is a matter for `info.dtypes`.
            refused = Raises(unless=HasType(f"out.dtype == xp.{dtype}", "out.dtype"))
            run.verify(Case(_request(run, dtype, device), {"unsupported-dtype": refused}, [dtype]))
    run.skip("no device lacks a dtype that the library names")
