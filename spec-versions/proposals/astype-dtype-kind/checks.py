from array_api_tests.api import AllOf, Call, Case, Equals, HasDtype, check, choice, one_array, over

KINDS = [
    "bool",
    "signed integer",
    "unsigned integer",
    "integral",
    "real floating",
    "complex floating",
    "numeric",
]
# The narrowest dtype of a kind that holds a dtype exactly, where promotion has no answer.
EXACT = {
    "signed integer": {"bool": "int8"},
    "unsigned integer": {"bool": "uint8"},
    "integral": {"bool": "int8"},
    "real floating": dict.fromkeys(["bool", "int8", "int16", "uint8", "uint16"], "float32")
    | dict.fromkeys(["int32", "uint32"], "float64"),
    "complex floating": dict.fromkeys(["bool", "int8", "int16", "uint8", "uint16"], "complex64")
    | dict.fromkeys(["int32", "uint32"], "complex128"),
}


@check("astype", clauses=["kind-kept", "kind-promoted", "kind-exact"])
@over(x=one_array(), kind=choice(KINDS, role="values"))  # as values, every kind meets every dtype
def test_kind(run, x, kind):
    members = run.spec.dtypes(kind)
    promoted = [member for member in members if run.spec.promote(x.dtype, member) == member]
    if x.dtype in members:
        clause, target = "kind-kept", x.dtype
    elif promoted:
        clause, target = "kind-promoted", promoted[0]
    else:
        clause, target = "kind-exact", EXACT.get(kind, {}).get(x.dtype)
    if target not in members:
        return None
    return Case(Call("astype", x, kind), {clause: AllOf(HasDtype(target), Equals(x.data.astype(target)))})
