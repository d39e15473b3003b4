"""The official suite's tests, each with the clauses of ours that ask what it asks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ..spec import Api, Clause, Spec
from ..spec.special import parse_rule

Wanted = Callable[[Clause], bool]

OPERATIONS = "test_operators_and_elementwise_functions.py"
SPECIAL_CASES = "test_special_cases.py"

# Where the test that is named after a function lives.
_FILES = {
    "creation": "test_creation_functions.py",
    "data-types": "test_data_type_functions.py",
    "elementwise": OPERATIONS,
    "fft": "test_fft.py",
    "indexing": "test_indexing_functions.py",
    "linalg": "test_linalg.py",
    "linear-algebra": "test_linalg.py",
    "manipulation": "test_manipulation_functions.py",
    "searching": "test_searching_functions.py",
    "sets": "test_set_functions.py",
    "sorting": "test_sorting_functions.py",
    "statistics": "test_statistical_functions.py",
    "utility": "test_utility_functions.py",
}
_OPEN_ANSWERS = ("0", "inf", "approximate")  # the first two are of either sign
_UNTESTED = ("tril", "triu")
# For libraries whose dtypes have no name, the ids count them in these orders.
_INFO_DTYPES = {
    "finfo": ("float32", "float64", "complex64", "complex128"),
    "iinfo": ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
}
_CASTS = {"__bool__": "bool", "__int__": "integral", "__index__": "integral", "__float__": "real floating"}


@dataclass(frozen=True)
class CatalogueRow:
    file: str
    path: str  # "test" or "Class::test"
    parameter: str
    api: Api
    wanted: Wanted
    dtype: str | None = None

    @property
    def ids(self) -> list[str]:
        """The official suite judges no convention."""
        clauses = [c for c in self.api.clauses.values() if c.level in ("must", "should") and not c.untestable]
        return [clause.id for clause in clauses if self.wanted(clause)]


def is_required(clause: Clause) -> bool:
    """Whether it is a `must` with one right answer. The official id of a special case names only one."""
    answer = parse_rule(clause.facts["rule"])[1] if "rule" in clause.facts else ()
    return clause.level == "must" and not any("|" in part or part in _OPEN_ANSWERS for part in answer)


def _behaviour(clause: Clause) -> bool:
    """What the main test of a function judges: valid calls, apart from special cases."""
    return clause.topic not in ("signature", "special-cases", "errors", "autodiff")


def _with(*words: str) -> Wanted:
    return lambda clause: _behaviour(clause) and any(word in clause.name for word in words)


def _without(*words: str) -> Wanted:
    return lambda clause: _behaviour(clause) and not any(word in clause.name for word in words)


def _named(*names: str) -> Wanted:
    return lambda clause: clause.name in names


def _either(*choices: Wanted) -> Wanted:
    return lambda clause: any(wanted(clause) for wanted in choices)


def _is_special(clause: Clause) -> bool:
    return clause.topic == "special-cases" and "scalar" not in clause.name


_SCALARS, _ARRAYS = _with("scalar"), _without("scalar")
_WHOLE = _either(_behaviour, _named("present"))  # for names that test_has_names leaves out

# Tests that are not simply `test_NAME` in the file of NAME's chapter: test, API, what it judges.
_IRREGULAR: dict[str, list[tuple[str, str, Wanted]]] = {
    "test_array_object.py": [
        (
            "test_getitem",
            "__getitem__",
            _without("mask", "integer-arrays", "dimensional-integers", "iteration"),
        ),
        ("test_getitem_masking", "__getitem__", _either(_with("mask"), _named("mask-rank", "mask-shape"))),
        *(
            (
                f"test_getitem_arrays_and_ints_{n}[{p}]",
                "__getitem__",
                _with("integer-arrays", "dimensional-integers"),
            )
            for n in (1, 2)
            for p in (1, None)
        ),
        ("test_setitem", "__setitem__", _without("mask")),
        ("test_setitem_masking", "__setitem__", _with("mask")),
    ],
    "test_constants.py": [
        ("test_irrational_numbers[e-2.718281828459045]", "e", _WHOLE),
        ("test_irrational_numbers[pi-3.141592653589793]", "pi", _WHOLE),
        *((f"test_{name}", name, _WHOLE) for name in ("inf", "nan", "newaxis")),
    ],
    "test_creation_functions.py": [
        ("test_asarray_scalars", "asarray", _without("from-", "copy", "memory", "promotes", "converted")),
        ("test_asarray_arrays", "asarray", _with("from-array", "copy", "memory", "promotes", "converted")),
    ],
    "test_data_type_functions.py": [
        ("test_broadcast_arrays", "broadcast_arrays", _behaviour),
        ("test_broadcast_to", "broadcast_to", _behaviour),
        ("TestBroadcastShapes::test_broadcast_shapes", "broadcast_shapes", _without("no-shapes")),
        ("TestBroadcastShapes::test_empty", "broadcast_shapes", _named("no-shapes")),
        ("TestBroadcastShapes::test_error", "broadcast_shapes", _named("incompatible")),
        ("TestResultType::test_result_type", "result_type", _named("values")),
        ("TestResultType::test_shuffled", "result_type", _named("values")),
        ("TestResultType::test_arrays_and_dtypes", "result_type", _named("from-array")),
        ("TestResultType::test_with_scalars", "result_type", _SCALARS),
    ],
    "test_dlpack.py": [
        ("test_dlpack_device", "__dlpack_device__", _behaviour),
        ("test_dunder_dlpack", "__dlpack__", _behaviour),
        ("test_from_dlpack", "from_dlpack", _behaviour),
    ],
    "test_fft.py": [
        (f"test_shift_func[{name}]", f"fft.{name}", _behaviour) for name in ("fftshift", "ifftshift")
    ],
    "test_inspection_functions.py": [
        ("TestInspection::test_capabilities", "info.capabilities", _WHOLE),
        ("TestInspection::test_devices", "info.devices", _WHOLE),
        ("TestInspection::test_devices", "info.default_device", _WHOLE),
        ("TestInspection::test_default_dtypes", "info.default_dtypes", _WHOLE),
        ("test_array_namespace_info_dtypes", "info.dtypes", _WHOLE),
    ],
    "test_linalg.py": [
        ("test_vecdot", "vecdot", _behaviour),
        ("test_vecdot_conj", "vecdot", _either(_with("conj", "complex"), _named("values"))),
    ],
    "test_manipulation_functions.py": [
        (
            "TestExpandDims::test_expand_dims",
            "expand_dims",
            _either(_without("several"), _named("index-error")),
        ),
        ("TestExpandDims::test_expand_dims_tuples", "expand_dims", _with("several")),
    ],
    OPERATIONS: [("test_clip", "clip", _behaviour), ("test_where_with_scalars", "where", _SCALARS)],
    "test_searching_functions.py": [
        ("test_nonzero", "nonzero", _behaviour),
        ("test_nonzero_zerodim_error", "nonzero", _named("zero-dimensional")),
        ("test_where", "where", _ARRAYS),
        ("test_searchsorted", "searchsorted", _ARRAYS),
        ("test_searchsorted_with_scalars", "searchsorted", _SCALARS),
    ],
    "test_set_functions.py": [
        ("TestIsin::test_isin", "isin", _ARRAYS),
        ("TestIsin::test_isin_scalars", "isin", _SCALARS),
    ],
    "test_utility_functions.py": [
        ("test_diff", "diff", _without("pend")),
        ("test_diff_append_prepend", "diff", _either(_with("pend"), _named("values", "shape"))),
    ],
}


def catalogue(spec: Spec) -> list[CatalogueRow]:
    """A special case's row stands for all cases of its API. Its parameter is the start of theirs."""
    rows = list(_irregular(spec))
    placed = {row.api.name for row in rows}
    for api in spec.apis.values():
        rows += _names_and_signatures(api)
        rows += _special_cases(api)
        if api.kind == "function" and api.chapter in _FILES and api.name not in (*placed, *_UNTESTED):
            rows += _operations(api, spec) if api.chapter == "elementwise" else [_main_test(api, spec)]
    return rows


def _irregular(spec: Spec) -> Iterator[CatalogueRow]:
    for file, tests in _IRREGULAR.items():
        for test, name, wanted in tests:
            path, _, parameter = test.removesuffix("]").partition("[")
            yield from (
                [CatalogueRow(file, path, parameter, spec.apis[name], wanted)] if name in spec.apis else []
            )
    for name, dtypes in _INFO_DTYPES.items():
        for test, wanted in ((f"test_{name}", _without("dtype")), (f"test_{name}_dtype", _named("dtype"))):
            for index, dtype in enumerate(dtypes):
                for parameter in (dtype, f"dtype{index}"):
                    yield CatalogueRow(_FILES["data-types"], test, parameter, spec.apis[name], wanted, dtype)
    for name, category in _CASTS.items():
        for dtype in spec.dtypes(category):
            yield CatalogueRow(
                "test_array_object.py",
                "test_scalar_casting",
                f"{name}({dtype})",
                spec.apis[name],
                _behaviour,
                dtype,
            )


def _main_test(api: Api, spec: Spec) -> CatalogueRow:
    name = api.name.rpartition(".")[2]
    is_second_name = api.extension == "linalg" and name in spec.apis
    return CatalogueRow(_FILES[api.chapter], f"test_{'linalg_' * is_second_name}{name}", "", api, _behaviour)


def _operations(api: Api, spec: Spec) -> Iterator[CatalogueRow]:
    test, is_binary = f"test_{api.name}", len(api.parameters) == 2
    forms = [
        other
        for other in spec.apis.values()
        if other.facts.get("function") == api.name and other.facts.get("form") != "reflected"
    ]
    for form in [api, *forms]:
        yield CatalogueRow(
            OPERATIONS, test, (form.name + ("(x1, x2)" if is_binary else "")) if forms else "", form, _ARRAYS
        )
        if is_binary and form is not api:
            yield CatalogueRow(OPERATIONS, test, f"{form.name}(x, s)", form, _SCALARS)
    if is_binary:
        yield CatalogueRow(
            OPERATIONS, f"test_binary_with_scalars_{_scalar_family(api.name)}", api.name, api, _SCALARS
        )


def _scalar_family(name: str) -> str:
    if name.startswith("bitwise"):
        return "bitwise_shifts" if name.endswith("shift") else "bitwise"
    return (
        "bool" if name.startswith("logical") else "int" if name in ("floor_divide", "remainder") else "real"
    )


def _names_and_signatures(api: Api) -> Iterable[CatalogueRow]:
    if api.kind in ("constant", "dtype"):
        return []
    prefix, _, name = api.name.rpartition(".")
    if prefix == "info":
        return [
            CatalogueRow(
                "test_signatures.py", "test_info_func_signature", name, api, _named("signature", "present")
            )
        ]
    kind = "extension_func" if prefix else "array_method" if api.on_array else "func"
    # The word before the name only says where the name is, and has changed over time.
    return [
        CatalogueRow(
            "test_has_names.py", "test_has_names", f"{prefix or '*'}-{name}", api, _named("present")
        ),
        CatalogueRow("test_signatures.py", f"test_{kind}_signature", api.name, api, _named("signature")),
    ]


def _special_cases(api: Api) -> Iterator[CatalogueRow]:
    if api.chapter == "statistics":
        yield CatalogueRow(SPECIAL_CASES, "test_nan_propagation", api.name, api, _named("nan"))
        yield CatalogueRow(
            SPECIAL_CASES, "test_empty_arrays", api.name, api, _named("empty", "no-degrees-of-freedom")
        )
    elif api.chapter in ("elementwise", "operators") and api.facts.get("form") != "reflected":
        is_binary = len(api.parameters) + api.on_array == 2
        test = "test_iop" if api.mutates else "test_binary" if is_binary else "test_unary"
        yield CatalogueRow(SPECIAL_CASES, test, f"{api.name}(", api, _is_special)
