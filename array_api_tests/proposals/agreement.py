"""Makes the special cases and symmetries of an element-wise function agree with its formula."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from ..errors import UsageError, describe
from ..inputs import dtypes as dt
from ..oracle import formulas
from ..oracle.answers import parts_of
from ..oracle.conditions import MIRRORS, SpecialCase
from ..oracle.elementwise import ElementwiseFunction, function_of
from ..oracle.special import special_table
from ..spec import Api, Clause, Spec
from ..spec.special import case_clause
from .drafting import with_clauses

_SYMMETRIES = {"symmetries": "complex128", "real_symmetries": "float64"}
_SAMPLES = {"complex128": (0.7 + 0.4j, 1.3 - 0.2j), "float64": (0.7, 1.3)}


def agreeing(api: Api, table: Collection[str], written: Collection[str], spec: Spec) -> tuple[Api, list[str]]:
    """The API without what it cannot inherit, and the names of what its formula overrode.

    `table` and `written` name the facts and the clauses that the proposal itself gives, which always stay.
    """
    if "operands" not in api.facts or "accuracy" not in api.facts:
        return api, []
    function, accepted = function_of(api), spec.dtypes(*api.facts.get("accepts", ["all"]))
    for rule in function.rules:
        if rule.name in written:
            _require_members(function, rule, accepted)
    if not function.is_formula:
        return api, []
    domains = {"complex128" if dt.is_complex(dtype) else "float64" for dtype in accepted}
    _require_values(function, domains)
    facts, overridden = dict(api.facts), []
    for key, dtype in _SYMMETRIES.items():
        if key in facts and key not in table:
            given = facts[key] if dtype in domains else []
            facts[key] = [name for name in given if _is_symmetric(function, name, dtype)]
            overridden += [f"the symmetry {name}" for name in given if name not in facts[key]]
    gone, clauses = set(), dict(api.clauses)
    for rule in function.rules:
        if rule.name not in written and _dtype_of(rule) not in domains:
            gone.add(rule.name)
        elif rule.name not in written and not _bears_out(function, rule):
            overridden.append(rule.name)
            if clause := _restated(function, rule, clauses[rule.name]):
                clauses[rule.name] = clause
            else:
                gone.add(rule.name)
    gone.add("complex-mirrored-zeros")  # it is what C99 says of the standard's own functions
    if not any(facts.get(key) for key in _SYMMETRIES):
        gone |= {"symmetry", "symmetry-exact"}
    if all(rule.complex or rule.general or rule.name in gone for rule in function.rules):
        gone.add("scalars-special-cases")
    clauses = {name: clause for name, clause in clauses.items() if name in written or name not in gone}
    for name, clause in clauses.items():
        if name in written and clause.facts.get("domain") == "complex":
            clauses[name] = replace(clause, facts={**clause.facts, "symmetries": facts.get("symmetries", [])})
    return with_clauses(replace(api, facts=facts), clauses), list(dict.fromkeys(overridden))


def _restated(function: ElementwiseFunction, rule: SpecialCase, clause: Clause) -> Clause | None:
    """A real special case with the formula's result in place of its own, if the formula has one."""
    if rule.complex or rule.identity:
        return None
    rule = replace(rule, text=f"{rule.text.partition(' -> ')[0]} -> formula")
    if not len(special_table(replace(function, rules=(rule,)), "float32").members[rule].rows):
        return None
    table = case_clause({"rule": rule.text, "general": rule.general}, "real", {})
    return replace(clause, says=table["says"], facts={**clause.facts, **table})


def _dtype_of(rule: SpecialCase) -> str:
    return "complex128" if rule.complex else "float64"


def _require_members(function: ElementwiseFunction, rule: SpecialCase, accepted: list[str]) -> None:
    if not any(dt.is_floating(dtype) and dt.is_complex(dtype) == rule.complex for dtype in accepted):
        raise UsageError(f"the special case {rule.text!r} is for dtypes that the function does not accept.")
    try:
        special_table(replace(function, rules=(rule,)), _dtype_of(rule))
    except (LookupError, ValueError, AttributeError) as error:
        cause = describe(error).partition(": ")[2]
        raise UsageError(f"cannot judge the special case {rule.text!r}: {cause}.") from None


def _require_values(function: ElementwiseFunction, domains: Collection[str]) -> None:
    if "complex128" in domains:
        try:
            _value(function, _SAMPLES["complex128"])
        except TypeError:
            remedy = 'Write accepts = ["real floating"].'
            raise UsageError(
                f"the suite cannot work out {function.name!r} for complex numbers. {remedy}"
            ) from None


def _value(function: ElementwiseFunction, operands: Collection[complex]) -> complex:
    given = [*map(formulas.lifted, operands)][: function.operands]
    return complex(formulas.precise(function.name, function.operands)(*given))


def _is_symmetric(function: ElementwiseFunction, name: str, dtype: str) -> bool:
    x1, x2 = _SAMPLES[dtype]
    mirrored = {"swap": (x2, x1), "even-in-x2": (x1, -x2), "conjugate": (x1.conjugate(), x2)}
    real, imag = MIRRORS.get(name, MIRRORS["even"])[1]
    y = _value(function, (x1, x2))
    return _value(function, mirrored.get(name, (-x1, x2))) == complex(y.real * real, y.imag * imag)


def _bears_out(function: ElementwiseFunction, rule: SpecialCase) -> bool:
    """Whether the formula gives what the special case says, wherever it can be worked out."""
    with np.errstate(all="ignore"):
        verdicts = list(_members_agree(function, rule))
    return bool(verdicts) and all(verdicts)


def _members_agree(function: ElementwiseFunction, rule: SpecialCase) -> Iterator[bool]:
    dtype = _dtype_of(rule)
    table = special_table(replace(function, rules=(rule,)), dtype)
    members, result = table.members[rule], function.result_dtype(dtype)
    for index, row in enumerate(members.rows.tolist()):
        operands = [column[row] for column in table.columns]
        sizes = abs(parts_of(np.array(operands)))
        if not (rule.complex and ((sizes > formulas.REACH) & (sizes < np.inf)).any()):
            y = _value(function, [x.item() for x in operands])
            got = np.array([y if dt.is_complex(result) else y.real], result)
            yield not members.answers[np.array([index])].rejects(got)[0]
