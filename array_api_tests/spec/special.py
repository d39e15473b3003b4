"""Turns the special cases of element-wise functions, written as short rules, into clause tables."""

from collections.abc import Mapping
from functools import cache

from .model import Table

# Alternatives; in each, for every real part of the operands, the terms that must all hold.
RuleCondition = tuple[tuple[tuple[str, ...], ...], ...]

# The identities by which a function takes another's cases: which of them, and how to say so.
IDENTITIES = {
    "negation": (("real", "complex"), "{}(x1, -x2)"),
    "rotation": (("complex",), "-1j * {}(x * 1j)"),
    "rotated-operand": (("complex",), "{}(x * 1j)"),
    "base-2": (("complex",), "{}(x) / log(2)"),
    "base-10": (("complex",), "{}(x) / log(10)"),
}
_TERMS = {
    "any": "anything", "nan": "NaN", "+nan": "NaN with a clear sign bit", "-nan": "NaN with its sign bit set",
    "number": "not NaN", "0": "zero", "inf": "infinite", "ordinary": "finite and nonzero",
    "integer": "a whole number", "odd": "an odd integer", "tie": "halfway between two integers",
    ">1": "above 1", "<1": "below 1", "<-1": "below -1", "large": "above 1 in magnitude",
    "small": "below 1 in magnitude", "minute": "barely a normal number",
    "same": "equal to x1", "opposite": "equal to -x1", "same-sign": "of the sign of x1",
    "divisor": "an exact divisor of x1",
}  # fmt: skip
_RESULTS = {
    "nan": "NaN", "+nan": _TERMS["+nan"], "-nan": _TERMS["-nan"], "0": "a zero of either sign",
    "inf": "an infinity of either sign", "true": "True", "false": "False", "positive": "a positive sign",
    "negative": "a negative sign", "computed": "the mathematical result",
    "formula": "what the formula gives", "approximate": "about the mathematical result",
    "partwise": "the real function of each part", "0*cos": "+0 * cos(b)", "0*sin": "+0 * sin(b)",
    "inf*cos": "+inf * cos(b)", "inf*sin": "+inf * sin(b)", "0*sin2": "+0 * sin(2b)",
}  # fmt: skip
_REAL_NAMES = {1: ("x",), 2: ("x1", "x2"), 3: ("x", "min", "max")}


@cache
def parse_rule(rule: str) -> tuple[RuleCondition, tuple[str, ...]]:
    """Read "+0, positive odd; nan, any -> nan" as its condition and the parts of its result."""
    when, arrow, then = rule.partition(" -> ")
    if not arrow:
        raise ValueError(f"the special case {rule!r} has no ' -> ' between its condition and its result")
    condition = tuple(tuple(tuple(part.split()) for part in way.split(",")) for way in when.split(";"))
    return condition, tuple(part.strip() for part in then.split(","))


def case_clauses(function: str, apis: Mapping[str, Table], cases: Mapping[str, Table]) -> Table:
    """The clauses of a function's own special cases, and of those that it takes from another."""
    record = apis[function]
    clauses = {
        case_name(domain, name): case_clause(case, domain, record)
        for domain, table in cases.get(function, {}).items()
        for name, case in table.items()
    }
    if "cases_from" in record:
        source, identity = record["cases_from"]
        domains, formula = IDENTITIES[identity]
        for domain in domains:
            for name, case in cases[source].get(domain, {}).items():
                clause = case_clause(case, domain, apis[source])
                says = f"As {formula.format(source)}. For the arguments that {source} gets: {clause['says']}"
                clauses[f"as-{source}-{case_name(domain, name)}"] = clause | {
                    "says": says,
                    "identity": identity,
                    "bullets": 0,
                    **({"level": "should"} if _is_left_open(clause, identity) else {}),
                }
    return clauses


def _is_left_open(clause: Table, identity: str) -> bool:
    """Whether the identity, computed as written, may give NaN in place of the case's result.

    The standard does not say what a complex product or quotient is once a part is infinite or NaN.
    """
    rule = clause["rule"]
    non_finite = "inf" in rule or "nan" in rule
    return identity != "negation" and non_finite and parse_rule(rule)[1] != ("nan", "nan")


def case_name(domain: str, name: str) -> str:
    return f"complex-{name}" if domain == "complex" else name


def case_clause(case: str | Table, domain: str, record: Table) -> Table:
    table: Table = {"rule": case} if isinstance(case, str) else case
    symmetries = record.get("symmetries", []) if domain == "complex" else []
    says = table.get("says") or _says(table["rule"], domain)
    says += f" Mirror images follow by symmetry ({', '.join(symmetries)})." if symmetries else ""
    return {"topic": "special-cases", **table, "says": says, "domain": domain, "symmetries": symmetries}


@cache
def _says(rule: str, domain: str) -> str:
    condition, result = parse_rule(rule)
    count = len(condition[0])
    names = "abcd" if domain == "complex" else _REAL_NAMES[count]
    ways = [
        " and ".join(
            f"{name} is {', '.join(map(_term, terms))}"
            for name, terms in zip(names, way, strict=False)
            if terms != ("any",)
        )
        for way in condition
    ]
    parts = [" or ".join(_RESULTS.get(word, word) for word in part.split("|")) for part in result]
    gives = parts[0] if len(parts) == 1 else f"{parts[0]} (real) and {parts[1]} (imaginary)"
    operands = (
        {2: ", for x = a + bj", 4: ", for x1 = a + bj and x2 = c + dj"}[count] if domain == "complex" else ""
    )
    return f"Gives {gives} where {', or '.join(ways)}{operands}."


def _term(term: str) -> str:
    return " or ".join(
        f"not {_TERMS.get(word[1:], word[1:])}" if word[0] == "!" else _TERMS.get(word, word)
        for word in term.split("|")
    )
