"""The array, and the one way in which NumPy is called on it."""

from collections.abc import Callable
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import _dlpack
from ._kernels import launch
from .cuda.device import Device, queued, require_context


def _mapped(change: Callable[[Any], Any], value: Any) -> Any:
    if not isinstance(value, tuple | list):
        return change(value)
    items = [_mapped(change, item) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)


def _require_current(arrays: "list[ndarray]") -> None:
    if any(x.device != Device() for x in arrays):
        raise ValueError("an array is not on the current device, and there is no peer access")


def call(function: Callable[..., Any], *args: Any, operation: str = "", **keywords: Any) -> Any:
    """A view stays on the device of its base. Anything else is the work of a kernel on the current one."""
    require_context()
    inputs: list[ndarray] = []
    written: list[Any] = []

    def unwrap(value: Any) -> Any:
        if not isinstance(value, ndarray):
            return value
        inputs.append(value)
        return value._values

    def wrap(value: Any) -> Any:
        if not isinstance(value, np.ndarray | np.generic):
            return value
        for x in inputs if isinstance(value, np.ndarray) else ():
            if _owner(value) is _owner(x._values):
                return ndarray(value, x.device)
        written.append(np.asarray(value))
        return ndarray(written[-1], Device())

    plain, out = _mapped(unwrap, args), keywords.pop("out", None)
    named = {name: _mapped(unwrap, value) for name, value in keywords.items()}
    operands = [x._values for x in inputs]
    if isinstance(function, np.ufunc):
        if any(isinstance(each, np.ndarray | list | tuple) for each in args):
            raise TypeError("an operand has an unsupported type: it is on the host")
        operands = list(plain)
        if function is np.power and np.ndim(plain[1]) == 0 and plain[1] == 0.5:
            function, operation = _half_power, "power"
    if out is None:
        result = _mapped(wrap, function(*plain, **named))
    else:
        result, written = out, [function(*plain, **named, out=unwrap(out))]
        operands += [] if written[0].flags.c_contiguous else written  # a strided target has its own kernel
    if written:
        _require_current([] if function.__name__.endswith("_like") else inputs)  # those read no element
        launch(operation or function.__name__.lstrip("_"), operands, written)
    return result


def _half_power(x: Any, half: Any, **keywords: Any) -> Any:
    """NumPy takes a square root unless the exponents have memory of their own."""
    return np.power(x, np.full(np.shape(x), half, np.result_type(x, half)), **keywords)


def _owner(values: Any) -> Any:
    while getattr(values, "base", None) is not None:
        values = values.base
    return values


def _writable(values: Any) -> Any:
    """No array of CuPy's is read-only."""
    interface = values.__array_interface__ | {"data": (values.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, base=values))


def _as_view(key: Any) -> tuple[Any, ...]:
    """With an ellipsis, NumPy gives a 0-d view in place of a scalar."""
    key = key if isinstance(key, tuple) else (key,)
    return key if any(part is ... for part in key) else (*key, ...)


def _scatter(out: Any, key: Any, value: Any) -> Any:
    """Gives a copy of what it wrote, which counts as the work of a kernel."""
    out[key] = value
    return np.array(out[key])


def _assign(value: Any, out: Any) -> Any:
    out[...] = value
    return out


class ndarray:
    __array_ufunc__ = None  # NumPy's scalars leave the operation to the array
    __hash__ = None

    def __init__(self, values: Any, device: Device) -> None:
        require_context()
        self._values, self._device = values if values.flags.writeable else _writable(values), device

    device = property(lambda self: self._device)
    data = property(lambda self: SimpleNamespace(ptr=self._values.ctypes.data))

    @property
    def shape(self) -> tuple[int, ...]:
        return self._values.shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        reshaped = self._values.reshape(shape)
        if _owner(reshaped) is not _owner(self._values):
            raise AttributeError("these strides cannot take that shape in place")
        self._values = reshaped

    def __pow__(self, other: Any, /) -> "ndarray":
        """Only the plain operator takes a square root for a half."""
        is_root = type(other) is float and other == 0.5 and self.dtype.kind in "fc"
        return call(np.sqrt, self) if is_root else call(np.power, self, other)

    def get(self) -> Any:
        require_context()
        if not (self._values.flags.forc or self.size == 0):
            launch("copy", [self._values], [self._values])
        return np.zeros_like(self._values) if any(x is self for x in queued) else self._values.copy()

    def astype(self, dtype: Any, order: str = "K", *, copy: bool | None = True) -> "ndarray":
        if not copy and self.dtype == dtype:
            return self
        return call(np.ndarray.astype, self, dtype, order, operation="copy")

    def copy(self, order: str = "C") -> "ndarray":
        """Onto the current device, wherever the array is."""
        with self.device:
            values = self.astype(self.dtype, order)._values
        return ndarray(values, Device())

    def __array__(self, *args: Any, **keywords: Any) -> Any:
        raise TypeError("Implicit conversion would hide a transfer: call get()")

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: Any = None
    ) -> Any:
        return _dlpack.export(self._values, self.__dlpack_device__(), stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CUDA, self.device.id

    def __getitem__(self, key: Any) -> "ndarray":
        return call(np.ndarray.__getitem__, self, _as_view(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        key = _as_view(key)
        if any(isinstance(part, ndarray | np.ndarray | list | bool) for part in key):
            call(_scatter, self, key, value)
        else:
            call(_assign, value, out=self[key], operation="copy" if isinstance(value, ndarray) else "fill")

    def __iter__(self) -> Any:
        return map(self.__getitem__, range(len(self)))


def _forward(name: str) -> None:
    member = getattr(np.ndarray, name)
    if name in _ON_THE_HOST:
        setattr(ndarray, name, lambda self: member(self._values))
    elif callable(member):
        setattr(ndarray, name, lambda self, *args, **keywords: call(member, self, *args, **keywords))
    else:
        setattr(ndarray, name, property(lambda self: call(member.__get__, self, operation=name)))


def _operators(name: str, ufunc: Any) -> dict[str, Callable[..., Any]]:
    """They share the kernels of the functions."""
    if ufunc.nin == 1:
        return {f"__{name}__": lambda self: call(ufunc, self)}
    forms = {f"__{name}__": lambda self, other, /: call(ufunc, self, other)}
    if name not in _COMPARISONS:
        forms[f"__r{name}__"] = lambda self, other, /: call(ufunc, other, self)
    if name not in (*_COMPARISONS, "matmul"):
        forms[f"__i{name}__"] = lambda self, other, /: call(ufunc, self, other, out=self)
    return forms


_ON_THE_HOST = ["__bool__", "__complex__", "__float__", "__int__", "__len__", "__repr__"]
_COMPARISONS = {
    "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater,
    "ge": np.greater_equal,
}  # fmt: skip
_OPERATORS = _COMPARISONS | {
    "abs": np.abs, "neg": np.negative, "pos": np.positive, "invert": np.invert, "add": np.add,
    "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "floordiv": np.floor_divide,
    "mod": np.remainder, "pow": np.power, "matmul": np.matmul, "and": np.bitwise_and, "or": np.bitwise_or,
    "xor": np.bitwise_xor, "lshift": np.left_shift, "rshift": np.right_shift,
}  # fmt: skip
for _name in [*_ON_THE_HOST, "T", "mT", "real", "imag", "max", "ravel", "reshape", "view"]:
    _forward(_name)
for _name in ("dtype", "ndim", "size", "strides"):
    setattr(ndarray, _name, property(attrgetter(f"_values.{_name}")))
for _name, _ufunc in _OPERATORS.items():
    for _form, _method in _operators(_name, _ufunc).items():
        if _form not in vars(ndarray):
            setattr(ndarray, _form, _method)
