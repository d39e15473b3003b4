"""The reference library after it has adopted a shipped proposal: a factory for each, as `module:factory`."""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np

from faults import reference

TopK = namedtuple("TopK", "values indices")
_KINDS = {
    "bool": "?",
    "signed integer": "bhil",
    "unsigned integer": "BHIL",
    "integral": "bhilBHIL",
    "real floating": "fd",
    "complex floating": "FD",
    "numeric": "bhilBHILfdFD",
}


def _with(**functions):
    return SimpleNamespace(**{**vars(reference), **functions})


def astype_tristate_copy():
    def astype(x, dtype, /, *, copy=True, device=None):
        if copy is False and (dtype != x.dtype or device not in (None, x.device)):
            raise ValueError("a copy is needed")
        return reference.astype(x, dtype, copy=bool(copy), device=device)

    return _with(astype=astype)


def astype_default_no_copy():
    def astype(x, dtype, /, *, copy=False, device=None):
        return reference.astype(x, dtype, copy=copy, device=device)

    return _with(astype=astype)


def astype_dtype_kind():
    def astype(x, dtype, /, *, copy=True, device=None):
        if isinstance(dtype, str):
            members = [np.dtype(code) for code in _KINDS[dtype]]
            dtype = x.dtype if x.dtype in members else next(d for d in members if np.can_cast(x.dtype, d))
        return reference.astype(x, dtype, copy=copy, device=device)

    return _with(astype=astype)


def full_array_fill():
    def full(shape, fill_value, *, dtype=None, device=None):
        if isinstance(fill_value, reference.Array):
            dtype, fill_value = dtype or fill_value.dtype, fill_value._data.item()
        return reference.full(shape, fill_value, dtype=dtype, device=device)

    return _with(full=full)


def full_through_a_scalar():
    """Takes the array, but loses its dtype."""

    def full(shape, fill_value, *, dtype=None, device=None):
        value = fill_value._data.item() if isinstance(fill_value, reference.Array) else fill_value
        return reference.full(shape, value, dtype=dtype, device=device)

    return _with(full=full)


def top_k(spoil=lambda values, indices: TopK(values, indices)):
    """As in tests/released/proposal, where the default is to flatten."""

    def top_k(x, k, /, *, axis=None, mode="largest"):
        data, axis = (x._data.reshape(-1), 0) if axis is None else (x._data, axis)
        # Ascending even for the largest: the order is left open.
        indices = np.argsort(data, axis).take(range(-k, 0) if mode == "largest" else range(k), axis)
        return spoil(
            *(reference.Array(a, x.device) for a in (np.take_along_axis(data, indices, axis), indices))
        )

    return _with(top_k=top_k)


def without_top_k():
    return SimpleNamespace(**{name: value for name, value in vars(reference).items() if name != "top_k"})


def top_k_with_wrong_values():
    return top_k(lambda values, indices: TopK(values + 1, indices))


def _on_cpu(answer):
    """Alters the reference library's class, so it needs a process of its own."""
    real = reference.Array.to_device

    def to_device(self, device, /, *, stream=None):
        return answer(self) if device == "cpu" else real(self, device, stream=stream)

    reference.Array.to_device = to_device
    return reference


def cpu_device_string():
    return _on_cpu(lambda x: reference.Array(x._data.copy(), reference.DEVICES[0]))


def cpu_as_numpy():
    return _on_cpu(lambda x: x._data.copy())


def cpu_refused():
    def refuse(x):
        raise ValueError("no such device")

    return _on_cpu(refuse)
