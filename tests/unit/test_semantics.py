import array
import inspect

import numpy as np
import pytest

from faults import reference as xp

from ..libraries.semantics import VARIANTS


def values(x):
    return np.asarray(x).tolist()


def share(x, y):
    return np.shares_memory(np.from_dlpack(x), np.from_dlpack(y))


@pytest.fixture(params=VARIANTS)
def variant(request):
    with VARIANTS[request.param]():
        yield


def test_copy_keywords_are_obeyed(variant):
    x, buffer = xp.arange(4), array.array("d", [1, 2])
    assert xp.astype(x, x.dtype, copy=False) is x
    for copy in (None, False, True):
        for y in (xp.asarray(x, copy=copy), xp.reshape(x, (2, 2), copy=copy), xp.from_dlpack(x, copy=copy)):
            assert share(x, y) == (not copy)
    assert share(xp.asarray(buffer, copy=False), np.asarray(buffer))
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(x, dtype=xp.float32, copy=False)


def test_in_place_operators_equal_the_binary_ones(variant):
    x = xp.arange(3)
    x += xp.flip(x)
    assert values(x) == [2, 2, 2]


def test_results_signatures_and_errors_keep_their_form(variant):
    assert values(xp.unique_counts(xp.asarray([1, 1, 2])).counts) == [2, 1]
    assert list(inspect.signature(xp.sort).parameters) == ["x", "axis", "descending", "stable"]
    with pytest.raises(ValueError, match="reshape"):
        xp.reshape(xp.ones(3), (2,), copy=True)


def test_copy_on_write_shares_until_either_side_is_written():
    with VARIANTS["copy_on_write"]():
        x = xp.zeros(2)
        y, z = x[:], xp.real(x)
        assert share(x, y)
        assert share(x, z)
        y[0] = 1.0
        x += 2.0
        assert [values(x), values(y), values(z)] == [[2, 2], [1, 0], [0, 0]]


def test_never_views_gives_each_result_its_own_memory():
    with VARIANTS["never_views"]():
        x = xp.zeros((2, 2))
        results = (x[...], x.T, xp.real(x), xp.broadcast_to(x, (2, 2, 2)), *xp.unstack(x))
        assert not any(share(x, y) for y in results)
        x[0, :] += 1.0
        assert values(x) == [[1, 1], [0, 0]]


def test_immutable_rebinds_and_refuses_assignment():
    with VARIANTS["immutable"]():
        x = before = xp.zeros(2)
        x += 1.0
        assert [values(before), values(x)] == [[0, 0], [1, 1]]
        with pytest.raises(TypeError):
            x[0] = 1.0


def test_lazy_computes_on_the_first_read_from_a_snapshot():
    with VARIANTS["lazy"]():
        x = xp.ones(2)
        y, unread = x * 3.0, x + 1.0
        x[0] = 9.0
        assert (y.shape, y.dtype, y.device) == (x.shape, x.dtype, x.device)
        assert "_data" not in vars(y)
        assert values(y) == [3, 3]
        assert "_data" in vars(y)
    assert values(unread) == [2, 2]
