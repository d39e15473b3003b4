"""Arrays on different devices, and the target of an in-place operator."""

from ..catalogue import fault, freedom


def beside(x, other):
    return type(x)(other._data, x._device) if isinstance(other, type(x)) else other


@fault("add", "mixed-devices", raw=True)
def fetches_the_second_operand(real, x1, x2):
    return real(x1, beside(x1, x2)) if hasattr(x1, "_data") else real(x1, x2)


@fault("__mul__", "mixed-devices", raw=True)
def fetches_a_zero_dimensional_operand(real, x, other):
    return real(x, beside(x, other) if getattr(other, "shape", None) == () else other)


@fault("concat", "mixed-devices", raw=True)
def compares_only_the_first_two(real, arrays, **options):
    return real([*arrays[:2], *(beside(arrays[0], x) for x in arrays[2:])], **options)


@fault("take", "mixed-devices", raw=True)
def fetches_the_indices(real, x, indices, **options):
    return real(x, beside(x, indices), **options)


@fault("broadcast_arrays", "mixed-devices", raw=True)
def gathers_on_the_first_device(real, *arrays):
    return real(*(beside(arrays[0], x) for x in arrays))


@freedom("broadcast_arrays", raw=True)
def leaves_each_on_its_device(real, *arrays):
    return tuple(map(beside, arrays, gathers_on_the_first_device(real, *arrays)))


@fault("__isub__", "alters-target")
def rebinds(real, x, other):
    return real(x.copy(), other)


@fault("__imatmul__", "alters-target")
def rebinds_to_the_product(real, x, other):
    return real(x.copy(), other)
