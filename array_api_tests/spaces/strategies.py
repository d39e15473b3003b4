"""Strategies for the checks that are Hypothesis tests of their own. They have the domains of the factors."""

from typing import Any

from hypothesis import strategies as st

from ..errors import Inapplicable
from ..inputs.arrays import Array
from ..inputs.layouts import has_room_for
from . import sizes
from .declaring import dtype_factor, filled
from .factors import Factor
from .layouts import layout_factor
from .shapes import FEW_SHAPES
from .values import ANY_VALUES


def any_of(factor: Factor) -> st.SearchStrategy[Any]:
    """A class or any other value of a factor that depends on no other. It shrinks to the plainest."""
    if not (classes := [*factor.fitting({}).values()]):
        raise Inapplicable("the library has none of the dtypes or devices that this needs")
    drawn = factor.strategy({})
    return st.sampled_from(classes) if drawn is None else st.sampled_from(classes) | drawn


def dtypes(run: Any, *devices: Any) -> list[str]:
    """Those that the API accepts and that all these devices have, the plainest first."""
    held = [name for name in run.dtypes() if all(name in device.dtypes for device in devices)]
    return list(dtype_factor(*held).fitting({}))


def devices(run: Any) -> st.SearchStrategy[Any]:
    """Those that hold data, in some dtype that is tested."""
    if not (usable := [each for each in run.target.devices if each.holds_data and dtypes(run, each)]):
        raise Inapplicable("no device holds data in a dtype that is tested")
    return st.sampled_from(usable)


def arrays(run: Any) -> st.SearchStrategy[Array]:
    """Of any dtype, shape, values and layout, on any device."""
    shapes, values, layouts = sizes.shapes(2**13), any_of(ANY_VALUES), any_of(layout_factor(run))
    if run.target.adapter.cost == "compiles":  # for each new shape, which would take most of the time
        shapes = st.sampled_from([*FEW_SHAPES.fitting({}).values()])
    on_devices = devices(run).flatmap(lambda own: st.tuples(st.just(own), st.sampled_from(dtypes(run, own))))

    @st.composite
    def array(draw: st.DrawFn) -> Array:
        (device, dtype), shape, layout, pattern = draw(st.tuples(on_devices, shapes, layouts, values))
        layout = layout if has_room_for(layout, shape, run.layouts) else "plain"
        pattern = pattern if pattern.suits(dtype) else ANY_VALUES.fitting({})["distinct"]
        return filled(dtype, shape, pattern, layout).on(device)

    return array()
