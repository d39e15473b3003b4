"""Faults in taking and giving DLPack capsules, and in transfers to the host."""

import sys
import weakref
from collections import deque
from contextlib import suppress

import numpy as np

from ..capsule_parts import COPIED, HOST, READ_ONLY, Producer, consumer, header_of, tensor_of
from ..catalogue import stateful_fault
from ..stateful_parts import forget, garbage, plant, raw, values


def _misreading(condition, misread):
    """The wrong values are made from the right ones, so that no stray memory is read."""

    def take(real, x, **kwargs):
        met = []
        out = real(Producer(x, lambda capsule: met.append(condition(tensor_of(capsule)))), **kwargs)
        if any(met):
            out._data = misread(out._data)
        return out

    return consumer(take)


def _take_with_an_offset(xp):
    def shift(capsule):
        tensor_of(capsule).data -= 8
        tensor_of(capsule).byte_offset += 8

    assert values(xp.from_dlpack(Producer(np.arange(4.0)[1:], shift))) == [1, 2, 3]


@stateful_fault("from_dlpack", _take_with_an_offset)
def byte_offset_is_ignored():
    """Text: the result holds the producer's data, which start at `byte_offset`."""

    def early(data):
        return np.concat([garbage(data).ravel()[:1], data.ravel()[:-1]]).reshape(data.shape)

    return _misreading(lambda tensor: tensor.byte_offset, early)


def _take_without_strides(xp):
    def compact(capsule):
        tensor_of(capsule).strides = None

    source = np.arange(6).reshape(2, 3)
    assert values(xp.from_dlpack(Producer(source, compact))) == source.tolist()


@stateful_fault("from_dlpack", _take_without_strides)
def absent_strides_mean_column_major():
    """Text: the result holds the producer's data, which are row-major when there are no strides."""
    return _misreading(
        lambda tensor: tensor.ndim > 1 and not tensor.strides,
        lambda data: data.ravel().reshape(data.shape, order="F"),
    )


def _take_reversed(xp):
    assert values(xp.from_dlpack(np.arange(3)[::-1])) == [2, 1, 0]


@stateful_fault("from_dlpack", _take_reversed)
def strides_lose_their_sign():
    """Text: the result holds the producer's data, in the producer's order."""

    def take(real, x, **kwargs):
        out = real(x, **kwargs)
        if backward := tuple(axis for axis, stride in enumerate(out._data.strides) if stride < 0):
            out._data = np.flip(out._data, backward)
        return out

    return consumer(take)


def _take_from_an_old_library(xp):
    class Old(Producer):
        def __dlpack__(self, stream=None):
            return self.source.__dlpack__(stream=stream)

    assert values(xp.from_dlpack(Old(np.arange(2)))) == [0, 1]


@stateful_fault("from_dlpack", _take_from_an_old_library)
def no_retry_without_the_new_keywords():
    """Text (recommended): a producer that refuses `max_version` is asked again without it."""

    class Insistent(Producer):
        def __dlpack__(self, **kwargs):
            return super().__dlpack__(**{"max_version": (1, 0), **kwargs})

    return consumer(lambda real, x, **kwargs: real(Insistent(x), **kwargs))


def _take_a_later_minor_version(xp):
    def later(capsule):
        header_of(capsule).version[1] = 1

    assert values(xp.from_dlpack(Producer(np.arange(2), later))) == [0, 1]


@stateful_fault("from_dlpack", _take_a_later_minor_version)
def later_minor_version_is_refused():
    """Text: minor versions of DLPack are compatible, and a producer may answer with its own."""

    def check(capsule):
        if (header := header_of(capsule)) and tuple(header.version) > (1, 0):
            raise BufferError("unsupported DLPack version")

    return consumer(lambda real, x, **kwargs: real(Producer(x, check), **kwargs))


def _copy_onto_a_device(xp):
    source = np.ones(2)
    x = xp.from_dlpack(source, copy=True, device=xp.ones(1).device)
    source[0] = 9
    assert values(x) == [1, 1]


@stateful_fault("from_dlpack", _copy_onto_a_device)
def copy_is_left_to_a_transfer_that_is_skipped():
    """Text: `copy=True` always copies."""

    def take(real, x, device=None, copy=None):
        return real(x, device=device, copy=None if copy and device == "first" else copy)

    return consumer(take)


def _share_a_column(xp):
    source = np.zeros((2, 2))
    x = xp.from_dlpack(source[:, 0], copy=False)
    source[1, 0] = 9
    assert values(x) == [0, 9]


@stateful_fault("from_dlpack", _share_a_column)
def strided_data_are_packed_despite_copy_false():
    """Text: `copy=False` never copies."""

    def take(real, x, **kwargs):
        out = real(x, **kwargs)
        if not out._data.flags.forc:
            out._data = out._data.copy()
        return out

    return consumer(take)


def _keep_only_a_slice(xp):
    x = xp.from_dlpack(np.arange(3))
    tail = x[1:]
    del x
    assert values(tail) == [1, 2]


@stateful_fault("from_dlpack", _keep_only_a_slice)
def deleter_does_not_wait_for_views():
    """Users rely on a slice of an imported array staying valid after the import is dropped."""

    def free(views):
        for reference in views:
            if (view := reference()) is not None:
                view._data = garbage(view._data)

    def take(real, x, **kwargs):
        out = real(x, **kwargs)
        if not kwargs.get("copy"):
            out._views = deque(maxlen=16)
            weakref.finalize(out, free, out._views).atexit = False
        return out

    def view(real, x, *args, **kwargs):
        out = real(x, *args, **kwargs)
        if hasattr(x, "_views") and np.may_share_memory(x._data, out._data):
            x._views.append(weakref.ref(out))
        return out

    return [*consumer(take), raw("__getitem__", view), raw("reshape", view)]


def _stream_of_batches(xp):
    source = np.ones(3)
    alive = weakref.ref(source)
    xp.from_dlpack(source)
    del source
    assert alive() is None


@stateful_fault("from_dlpack", _stream_of_batches)
def deleter_is_never_called():
    """Users rely on the producer's memory being released with the last array that uses it."""
    leaked = deque(maxlen=256)

    def take(real, x, **kwargs):
        out = real(x, **kwargs)
        leaked.append(out._data)
        return out

    return consumer(take)


def _fall_back_on_refusal(xp):
    class Refusing(Producer):
        def __dlpack__(self, **kwargs):
            raise BufferError("cannot be exported")

    with suppress(BufferError):
        xp.from_dlpack(Refusing(np.ones(1)))
        raise AssertionError("the refusal was lost")


@stateful_fault("from_dlpack", _fall_back_on_refusal)
def refusal_is_rewrapped():
    """Text: the producer's exceptions are propagated."""

    def take(real, x, **kwargs):
        try:
            return real(x, **kwargs)
        except BufferError as error:
            raise RuntimeError("the conversion failed") from error

    return consumer(take)


def _give_later_rows(xp):
    assert np.from_dlpack(xp.arange(4)[2:]).tolist() == [2, 3]


@stateful_fault("__dlpack__", _give_later_rows)
def slice_is_exported_from_the_start_of_its_storage():
    """Text: the capsule describes the array's own elements."""

    def give(real, x, **kwargs):
        base = x.base
        packed = isinstance(base, np.ndarray) and base.flags.c_contiguous and x.flags.c_contiguous
        if packed and x.ndim and base.dtype == x.dtype and 0 < x.size < base.size:
            x = base.reshape(-1)[: x.size].reshape(x.shape)
        return real(x, **kwargs)

    return [plant("__dlpack__", give)]


def _ask_whether_it_was_copied(xp):
    capsule = xp.ones(2).__dlpack__(max_version=(1, 0), copy=True)
    assert header_of(capsule).flags & COPIED


@stateful_fault("__dlpack__", _ask_whether_it_was_copied)
def copy_is_not_flagged():
    """Text: a capsule that holds a copy says so in its flags."""

    def give(real, x, copy=None, **kwargs):
        return real(x.copy(), **kwargs) if copy else real(x, copy=copy, **kwargs)

    return [plant("__dlpack__", give)]


def _copy_to_the_host(xp):
    x = xp.ones(2)
    host = np.from_dlpack(x, device="cpu", copy=True)
    x += 1.0
    assert host.tolist() == [1, 1]


@stateful_fault("__dlpack__", _copy_to_the_host)
def host_request_overrides_copy():
    """Text: `copy=True` always copies, also when the array is on the device asked for."""

    def give(real, x, **kwargs):
        if kwargs.get("dl_device") == HOST:
            kwargs["copy"] = None
        return real(x, **kwargs)

    return [plant("__dlpack__", give)]


def _drop_the_exporter(xp):
    x = xp.arange(3)
    host = np.from_dlpack(x)
    del x
    assert host.tolist() == [0, 1, 2]


class _Storage:
    """Stands between an array and its exports, so that they add nothing to its count of references."""

    def __init__(self, data):
        self.data, self.__array_interface__ = data, data.__array_interface__


@stateful_fault("__dlpack__", _drop_the_exporter)
def capsule_does_not_keep_the_array_alive():
    """Users rely on exported memory staying valid until the consumer releases it."""

    def free(storage):
        # The storage, the dying array and this count: any more is a view that still owns the memory.
        if sys.getrefcount(storage.data) <= 3:
            storage.data[...] = garbage(storage.data)

    def give(real, x, **kwargs):
        if not (x._data.flags.owndata and x._data.flags.writeable):
            return real(x, **kwargs)
        if not hasattr(x, "_storage"):
            x._storage = _Storage(x._data)
            weakref.finalize(x, free, x._storage).atexit = False
        return real(type(x)(np.asarray(x._storage), x._device), **kwargs)

    return [raw("__dlpack__", give)]


def _watch_from_the_host(xp):
    x = xp.ones(2, device=xp.__array_namespace_info__().devices()[1])
    np.from_dlpack(x, device="cpu")
    x += 1.0
    assert np.from_dlpack(x, device="cpu").tolist() == [2, 2]


@stateful_fault("__dlpack__", _watch_from_the_host)
def host_mirror_is_not_refreshed():
    """Text: a transfer to the host gives the array's present values."""

    def give(real, x, **kwargs):
        if x._device != "first" and kwargs.get("dl_device") == HOST and kwargs.get("copy") is not False:
            x = vars(x).setdefault("_mirror", type(x)(x._data.copy(), "first"))
        return real(x, **kwargs)

    return [raw("__dlpack__", give), *forget("_mirror", "__setitem__")]


def _pass_on_frozen_data(xp):
    source = np.frombuffer(bytes(16))
    assert not np.from_dlpack(xp.from_dlpack(source)).flags.writeable


@stateful_fault("__dlpack__", _pass_on_frozen_data)
def read_only_flag_is_dropped():
    """Users rely on memory that must not be written being exported as read-only."""

    def give(real, x, **kwargs):
        capsule = real(x, **kwargs)
        if header := header_of(capsule):
            header.flags &= ~READ_ONLY
        return capsule

    return [plant("__dlpack__", give)]


def _give_twice(xp):
    x = xp.ones(2)
    first, second = np.from_dlpack(x), np.from_dlpack(x)
    assert first.tolist() == second.tolist()


@stateful_fault("__dlpack__", _give_twice)
def used_capsule_is_given_again():
    """Text: each call gives a capsule that can be consumed."""

    def give(real, x, **kwargs):
        capsule = real(x, **kwargs)
        if kwargs.get("copy"):
            return capsule
        return vars(x).setdefault("_capsules", {}).setdefault(repr(kwargs), capsule)

    return [raw("__dlpack__", give)]


def _locate_after_a_round_trip(xp):
    home, away = xp.__array_namespace_info__().devices()
    x = xp.ones(2, device=away).to_device(home)
    assert x.__dlpack_device__() == xp.ones(2, device=home).__dlpack_device__()


@stateful_fault("__dlpack_device__", _locate_after_a_round_trip)
def array_brought_home_names_its_old_device():
    """Text: the pair names the device on which the array is now."""

    def to_device(real, x, device, **kwargs):
        out = real(x, device, **kwargs)
        out._brought_home = device == "first" != x._device
        return out

    def locate(real, x):
        return (2, 0) if getattr(x, "_brought_home", False) else real(x)

    return [raw("to_device", to_device), raw("__dlpack_device__", locate)]
