"""A stand-in compiler for the reference library, in which faults are planted that no eager call shows."""

from contextlib import ExitStack, contextmanager

import numpy as np

from array_api_tests.target.adapters import Compiler
from faults.catalogue import Plant
from faults.reference import planted

_made = []  # for each compiled function that is running: the calls that it has made, by their results


def compiled(f):
    from tests.libraries.compiling import running

    return lambda *arrays: running(f, arrays)


def running(f, arrays):
    _made.append({})
    try:
        return f(*arrays)
    finally:
        _made.pop()


def is_compiling():
    return bool(_made)


COMPILER = Compiler("the stand-in", compiled, is_translating=is_compiling)


class _Unwritten(np.ndarray):
    """Forgets what is written to a slice with a step."""

    def __setitem__(self, key, value):
        if not any(getattr(part, "step", None) for part in (key if isinstance(key, tuple) else [key])):
            super().__setitem__(key, value)


def losing_writes(f):
    from tests.libraries.compiling import _Unwritten, running

    return lambda *arrays: running(f, [x.view(_Unwritten) for x in arrays])


LOSING_WRITES = Compiler("the stand-in", losing_writes, is_translating=is_compiling)


def when_compiled(api, function):
    """Plant `function(real, *args, **kwargs)`, for compiled calls only."""

    def chosen(real, *args, **kwargs):
        return function(real, *args, **kwargs) if _made else real(*args, **kwargs)

    return planted(Plant(api, chosen))


@contextmanager
def rewriting(outer, inner, rule):
    """In a compiled function, outer(inner(*a), *b) becomes rule(*a, *b), unless that is None."""

    def call(name):
        def function(real, *args, **kwargs):
            given = (*args, *kwargs.values())
            earlier = _made[-1].get(id(args[0])) if name == outer else None
            out = rule(*earlier[1], *given[1:]) if earlier else None
            out = real(*args, **kwargs)[...].copy() if out is None else out[...]
            if name == inner:
                _made[-1][id(out)] = out, given
            return out

        return function

    with ExitStack() as stack:
        for name in {outer, inner}:
            stack.enter_context(when_compiled(name, call(name)))
        yield
