"""The inputs and answers of the linalg and fft checks are right, and do not come from NumPy's functions."""

import numpy as np
import pytest

from array_api_tests.checks.fft_inputs import impulses
from array_api_tests.inputs.arrays import Array
from array_api_tests.inputs.data import scattered
from array_api_tests.inputs.matrices import Kind, diagonalisable, general
from array_api_tests.inputs.summands import factors
from array_api_tests.oracle import fourier
from array_api_tests.spaces.matrices import KINDS
from faults.scoring import results_of


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("shape", [(7, 12, 12), (2, 2, 2), (3, 5, 3), (3, 3, 5)])
def test_matrices_have_the_chosen_spectrum_and_determinant(dtype, name, shape):
    known = general(KINDS[name], Array(np.zeros(shape, dtype)))
    error = np.linalg.svd(known.x.data, compute_uv=False) - known.spectrum
    assert (abs(error) <= 1e-13 * known.spectrum[:, :1]).all()
    if shape[-1] == shape[-2] and not KINDS[name].is_singular:
        np.testing.assert_allclose(np.linalg.slogdet(known.x.data)[0], known.phase, 1e-9)
        np.testing.assert_allclose(known.x.data @ known.inverse() - np.eye(shape[-1]), 0, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "holds"),
    [
        ("dense", lambda x: x.all()),
        ("diagonal", lambda x: (x == np.diag(np.diag(x))).all()),
        ("nearly diagonal", lambda x: np.count_nonzero(x) == len(x) + 2),
        ("identity", lambda x: (x == np.eye(len(x))).all()),
        ("upper triangular", lambda x: ((x != 0) == np.tri(len(x)).T).all()),
        ("lower triangular", lambda x: ((x != 0) == np.tri(len(x))).all()),
        ("hermitian indefinite", lambda x: (x == x.T.conj()).all() and np.linalg.eigvalsh(x)[0] < 0),
        ("symmetric indefinite", lambda x: (x == x.T).all() and x.imag.all()),
        ("permutation", lambda x: np.count_nonzero(x) == len(x) and not np.diag(x).any()),
        ("small pivot", lambda x: 0 < abs(x[0, 0]) < 1e-15),
    ],
)
def test_a_kind_is_what_its_name_says(name, holds):
    assert holds(general(KINDS[name], Array(np.zeros((5, 5), "complex128"))).x.data)


@pytest.mark.parametrize(
    ("kind", "normal"), [("dense", False), ("real eigenvalues", False), ("normal", True)]
)
def test_only_normal_matrices_commute_with_their_adjoint(kind, normal):
    x, values = diagonalisable(Kind(kind), Array(np.zeros((5, 5))))
    assert np.allclose(x.data @ x.data.T, x.data.T @ x.data) == normal
    assert values.imag.any() == (kind != "real eigenvalues")


def test_integer_products_are_huge_but_do_not_overflow():
    a, b = factors(np.full((9, 4), -(2**63)), scattered("int64", (9, 4)), "int64", 4)
    assert 2**60 < abs(a.astype(object) * b).sum(-1).max() < 2**63


def test_transform_of_a_few_impulses_agrees_with_an_fft():
    x = impulses("complex128", (3, 4099), 0)
    np.testing.assert_allclose(fourier.transform(x, {0: 3, 1: 4099}, False), np.fft.fftn(x), atol=1e-10)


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
