"""The inputs and answers of the linalg and fft checks are right, and do not come from NumPy's functions."""

import numpy as np
import pytest

from array_api_tests.cases.data import scattered
from array_api_tests.cases.matrices import Matrices, diagonalisable, general
from array_api_tests.cases.summands import factors
from array_api_tests.oracle import fourier

from .harness import results_of


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("spectrum", ["spread", "tied", "ill"])
def test_matrices_have_the_chosen_condition_and_determinant(dtype, spectrum):
    matrices = Matrices((3, 12, 12), spectrum)
    known = general(matrices, dtype)
    assert (known.x.data != 0).all()
    np.testing.assert_allclose(np.linalg.svd(known.x.data, compute_uv=False), known.spectrum, 1e-9)
    np.testing.assert_allclose(np.linalg.slogdet(known.x.data)[0], known.phase, 1e-9)
    assert (
        matrices.condition(dtype) / 2 < np.linalg.cond(known.x.data).max() < matrices.condition(dtype) * 1.01
    )


@pytest.mark.parametrize(("kind", "normal"), [("complex", False), ("real", False), ("normal", True)])
def test_only_normal_matrices_commute_with_their_adjoint(kind, normal):
    x, values = diagonalisable(Matrices((5, 5)), "float64", kind)
    assert np.allclose(x.data @ x.data.T, x.data.T @ x.data) == normal
    assert values.imag.any() == (kind != "real")


def test_integer_products_are_huge_but_do_not_overflow():
    a, b = factors(("int64", "int64"), ((9, 4), (9, 4)), "int64", 4, 0)
    assert 2**60 < abs(a.astype(object) * b).sum(-1).max() < 2**63


@pytest.mark.parametrize("lengths", [{1: 70}, {1: 7, 0: 8}, {0: 3, 1: 4}])
def test_transform_agrees_with_an_fft(lengths):
    x = scattered("complex128", (5, 6))
    want = np.fft.ifftn(x, list(lengths.values()), list(lengths), "ortho")
    np.testing.assert_allclose(fourier.transform(x, lengths, True, "ortho"), want, atol=1e-12)


@pytest.mark.parametrize(
    ("owner", "api", "bystander"),
    [(np, "matmul", "tensordot"), (np.linalg, "linalg.solve", "linalg.det"), (np.fft, "fft.fft", "fft.hfft")],
)
def test_a_fault_in_numpy_itself_is_caught(monkeypatch, owner, api, bystander):
    name = api.rpartition(".")[2]
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **options: real(*args, **options).conj())
    results = results_of([api, bystander], module="numpy", version="2022.12")
    assert results[f"{api}/values"].outcome == "failed"
    assert results[f"{bystander}/values"].outcome == "passed"
