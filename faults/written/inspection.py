import numpy as np

from ..catalogue import fault, freedom


@fault("__array_namespace_info__", "values", replaces=True)
def gives_nothing(function):
    return lambda: None


@fault("info.capabilities", "flags")
def flag_is_missing(real):
    return {name: value for name, value in real().items() if name != "data-dependent shapes"}


@fault("info.capabilities", "max-dimensions")
def overstates_the_rank(real):
    return real() | {"max dimensions": 100}


@fault("info.default_device", "values")
def names_the_other_device(real):
    return "second"


@fault("info.devices", "has-default")
def leaves_out_the_default(real):
    return real()[1:]


@fault("info.devices", "container")
def gives_a_list(real):
    return list(real())


@fault("info.default_dtypes", "values", raw=True)
def wrong_for_one_device(real, device=None):
    return real() | ({"integral": np.dtype("int32")} if device == "second" else {})


@fault("info.default_dtypes", "keys")
def no_index_dtype(real):
    return {kind: dtype for kind, dtype in real().items() if kind != "indexing"}


@fault("info.dtypes", "values")
def lists_an_extra_dtype(real, kind=None):
    return real(kind=kind) | ({} if kind else {"float16": np.dtype("float16")})


@fault("info.dtypes", "all-supported")
def leaves_one_out(real, kind=None):
    return {name: dtype for name, dtype in real(kind=kind).items() if name != "uint32"}


@fault("info.dtypes", "kind")
def tuples_are_cut_short(real, kind=None):
    return real(kind=kind[0] if isinstance(kind, tuple) else kind)


@freedom("info.default_device")
def cannot_be_predicted(real):
    return None


@freedom("info.capabilities")
def has_further_keys(real):
    return real() | {"max dimensions": None, "lazy": False}


@freedom("info.capabilities", version="2023.12")
def has_only_the_flags(real):
    return {name: value for name, value in real().items() if name != "max dimensions"}


@freedom("info.dtypes")
def lists_in_another_order(real, kind=None):
    return dict(reversed(real(kind=kind).items()))


@freedom("info.devices")
def lists_the_default_last(real):
    return real()[::-1]


@freedom("__array_namespace_info__", replaces=True)
def is_a_class(function):
    return type("Info", (), {name: staticmethod(value) for name, value in vars(function()).items()})
