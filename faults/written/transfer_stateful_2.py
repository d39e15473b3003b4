"""A second set of faults in taking and giving DLPack capsules."""

import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from ..capsule_parts import HOST, READ_ONLY, Producer, consumer, header_of, name_of, tensor_of
from ..catalogue import stateful_fault
from ..stateful_parts import IN_PLACE, garbage, plant, raw, values


def _give_a_transpose(xp):
    assert np.from_dlpack(xp.asarray([[1, 2, 3], [4, 5, 6]]).T).tolist() == [[1, 4], [2, 5], [3, 6]]


@stateful_fault("__dlpack__", _give_a_transpose)
def any_dense_layout_is_exported_as_compact():
    """Text: a capsule without strides is row-major, so other orders must state theirs."""

    def give(real, x, **kwargs):
        capsule = real(x, **kwargs)
        if x.flags.f_contiguous and not x.flags.c_contiguous:
            tensor_of(capsule).strides = None
        return capsule

    return [plant("__dlpack__", give)]


def _give_a_mask(xp):
    assert np.from_dlpack(xp.asarray([True, False])).dtype == bool


@stateful_fault("__dlpack__", _give_a_mask)
def booleans_are_exported_as_bytes():
    """Text: the capsule describes the array's data type, and DLPack has a code for booleans."""

    def give(real, x, **kwargs):
        return real(x.view(np.uint8) if x.dtype == bool else x, **kwargs)

    return [plant("__dlpack__", give)]


def _give_to_an_old_consumer(xp):
    with suppress(BufferError):
        assert name_of(xp.ones(2).__dlpack__()) == b"dltensor"


@stateful_fault("__dlpack__", _give_to_an_old_consumer)
def old_consumer_gets_the_versioned_struct():
    """Text (recommended): without `max_version`, the capsule is of DLPack 0.x or is refused."""

    def give(real, x, max_version=None, **kwargs):
        return real(x, max_version=max_version or (1, 0), **kwargs)

    return [plant("__dlpack__", give)]


def _abandon_an_export(xp):
    source = np.ones(3)
    alive = weakref.ref(source)
    xp.from_dlpack(source).__dlpack__(max_version=(1, 0))
    del source
    assert alive() is None


@stateful_fault("__dlpack__", _abandon_an_export)
def unconsumed_capsule_has_no_destructor():
    """Text (DLPack): a capsule that is dropped unused calls its deleter."""
    # A used capsule owns nothing, so keeping them all leaks only the unused ones.
    leaked = deque(maxlen=256)

    def give(real, x, **kwargs):
        leaked.append(real(x, **kwargs))
        return leaked[-1]

    return [plant("__dlpack__", give)]


def _ask_for_a_device_out_of_reach(xp):
    with suppress(BufferError):
        capsule = xp.ones(2).__dlpack__(max_version=(1, 0), dl_device=(7, 0))
        assert tuple(tensor_of(capsule).device) == (7, 0)


@stateful_fault("__dlpack__", _ask_for_a_device_out_of_reach)
def unknown_device_falls_back_to_the_host():
    """Text: a device type that the producer cannot handle raises `BufferError`."""

    def give(real, x, dl_device=None, **kwargs):
        return real(x, dl_device=dl_device and HOST, **kwargs)

    return [plant("__dlpack__", give)]


def _log_then_step(xp):
    x = xp.ones(2)
    np.from_dlpack(x).sum()
    x += 1.0
    assert values(x) == [2, 2]


@stateful_fault("__dlpack__", _log_then_step)
def export_lock_is_never_lifted():
    """Text: an exported array can still be used like any other."""

    def give(real, x, **kwargs):
        capsule = real(x, **kwargs)
        if not kwargs.get("copy"):
            x._lent = True
        return capsule

    def write(real, x, *args):
        if hasattr(x, "_lent"):
            raise RuntimeError("an array with external references cannot be changed")
        return real(x, *args)

    apis = ("__setitem__", *IN_PLACE)
    return [raw("__dlpack__", give), *(raw(api, write) for api in apis)]


def _give_the_real_parts(xp):
    assert np.from_dlpack(xp.real(xp.asarray([1 + 2j, 3 + 4j]))).tolist() == [1, 3]


@stateful_fault("__dlpack__", _give_the_real_parts)
def component_strides_count_complex_elements():
    """Text: strides count elements of the exported data type."""

    def give(real, x, **kwargs):
        component = x.dtype.kind == "f" and isinstance(x.base, np.ndarray) and x.base.dtype.kind == "c"
        # Halving only forward strides keeps every read inside the array's memory.
        if component and all(stride >= 0 and stride % (2 * x.itemsize) == 0 for stride in x.strides):
            x = np.lib.stride_tricks.as_strided(x, strides=[stride // 2 for stride in x.strides])
        return real(x, **kwargs)

    return [plant("__dlpack__", give)]


def _take_a_later_major_version(xp):
    def later(capsule):
        header_of(capsule).version[0] = 2

    with suppress(BufferError):
        xp.from_dlpack(Producer(np.arange(2), later))
        raise AssertionError("a struct of unknown layout was read")


@stateful_fault("from_dlpack", _take_a_later_major_version)
def major_version_is_not_verified():
    """Text: the consumer verifies the version, even when it passed `max_version`."""

    def trust(capsule):
        if (header := header_of(capsule)) and header.version[0] > 1:
            header.version[0] = 1

    return consumer(lambda real, x, **kwargs: real(Producer(x, trust), **kwargs))


def _take_an_empty_batch(xp):
    def no_memory(capsule):
        tensor_of(capsule).data = None

    assert xp.from_dlpack(Producer(np.empty((0, 3)), no_memory)).shape == (0, 3)


@stateful_fault("from_dlpack", _take_an_empty_batch)
def null_pointer_of_an_empty_tensor_is_refused():
    """Text (DLPack): a tensor of size zero should have a null data pointer."""

    def check(capsule):
        if not tensor_of(capsule).data:
            raise BufferError("the tensor has no data")

    return consumer(lambda real, x, **kwargs: real(Producer(x, check), **kwargs))


def _take_frozen_weights(xp):
    assert values(xp.from_dlpack(np.frombuffer(bytes(16)))) == [0, 0]


@stateful_fault("from_dlpack", _take_frozen_weights)
def read_only_tensor_is_refused():
    """Text (recommended): a consumer without read-only arrays ignores the flag and does not raise."""

    def check(capsule):
        if (header := header_of(capsule)) and header.flags & READ_ONLY:
            raise BufferError("read-only tensors are not supported")

    return consumer(lambda real, x, **kwargs: real(Producer(x, check), **kwargs))


def _copy_from_an_old_library(xp):
    class Old(Producer):
        def __dlpack__(self, stream=None):
            return self.source.__dlpack__(stream=stream)

    source = np.ones(2)
    with suppress(BufferError, TypeError):
        x = xp.from_dlpack(Old(source), copy=True)
        source[0] = 9
        assert values(x) == [1, 1]


@stateful_fault("from_dlpack", _copy_from_an_old_library)
def retry_forgets_that_a_copy_was_asked_for():
    """Text: `copy=True` always copies, also when the producer does not know the keyword."""

    def take(real, x, device=None, copy=None):
        try:
            return real(x, device=device, copy=copy)
        except TypeError:
            return real(x, device=device)

    return consumer(take)


def _take_from_another_device(xp):
    x = xp.ones(2, device=xp.__array_namespace_info__().devices()[1])
    assert xp.from_dlpack(x).device == x.device


@stateful_fault("from_dlpack", _take_from_another_device)
def import_lands_on_the_default_device():
    """Text: with no `device`, the result is on the same device as the input."""

    def take(real, x, device=None, **kwargs):
        return real(x, device=device or "first", **kwargs)

    return [raw("from_dlpack", take)]


def _take_a_broadcast(xp):
    assert values(xp.from_dlpack(np.broadcast_to(np.arange(2), (2, 2)))) == [[0, 1], [0, 1]]


@stateful_fault("from_dlpack", _take_a_broadcast)
def zero_stride_is_taken_for_unset():
    """Text: the result holds the producer's data, which repeat along an axis of stride zero."""

    def take(real, x, **kwargs):
        out = real(x, **kwargs)
        data = out._data
        repeated = [axis for axis in range(data.ndim) if data.shape[axis] > 1 and not data.strides[axis]]
        if repeated and data.size:
            # The wrong values are made up, so that no stray memory is read.
            stored = tuple(slice(1 if axis in repeated else None) for axis in range(data.ndim))
            out._data = garbage(data)
            out._data[stored] = data[stored]
        return out

    return consumer(take)


def _take_a_matrix_and_its_transpose(xp):
    source = np.arange(4).reshape(2, 2)
    x, transposed = xp.from_dlpack(source), xp.from_dlpack(source.T)
    assert (values(x), values(transposed)) == (source.tolist(), source.T.tolist())


@stateful_fault("from_dlpack", _take_a_matrix_and_its_transpose)
def live_import_is_found_by_its_address():
    """Text: the result has the layout of its own capsule, even if another describes the same memory."""
    imports = weakref.WeakValueDictionary()

    def take(real, x, **kwargs):
        out = real(x, **kwargs)
        if (data := out._data).size:
            out._data = imports.setdefault((data.ctypes.data, data.size, data.dtype), data).view()
        return out

    return consumer(take)
