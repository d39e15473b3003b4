import numpy as np

from ..catalogue import fault, freedom


@fault("flip", "present", replaces=True)
@fault("linalg.svd", "present", replaces=True)
@fault("mT", "present", replaces=True)
@fault("to_device", "present", replaces=True)
@fault("pi", "present", replaces=True)
@fault("info.devices", "present", replaces=True)
def missing(real):
    return NotImplemented


@fault("flip", "signature", replaces=True)
def renamed_keyword(real):
    return lambda x, /, *, dim=None: real(x, axis=dim)


@fault("flip", "signature", replaces=True)
def required_keyword(real):
    return lambda x, /, *, axis: real(x, axis=axis)


@fault("stack", "signature", replaces=True)
def other_default(real):
    return lambda arrays, /, *, axis=-1: real(arrays, axis=axis)


@fault("roll", "signature", replaces=True)
def positional_only(real):
    return lambda x, shift, /, *, axis=None: real(x, shift, axis=axis)


@fault("flip", "signature", replaces=True)
def keyword_refused_inside(real):
    def flip(*args, **kwargs):
        if kwargs:
            raise TypeError("flip() takes no keyword arguments")
        return real(*args)

    return flip


@freedom("flip", replaces=True)
def other_names_and_more_arguments(real):
    return lambda a, axis=np._NoValue, out=None: real(a, axis=None if axis is np._NoValue else axis)
