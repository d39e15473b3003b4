"""A script for the mock CUDA: the rules of streams, and each routine that NumPy plays."""

import cupy as cp
import cupyx
import numpy as np
from cupy.cuda import Stream

from array_api_tests.mock_cuda.usage import usage


def seen_by(reader, writer, between=lambda writer, reader: None):
    """Whether a read in one stream sees an earlier write in another."""
    x = cp.zeros(2)
    cp.cuda.Device().synchronize()
    with writer:
        x += 1
    between(writer, reader)
    return bool(x.get(reader).all())


def free():
    return Stream(non_blocking=True)


assert not seen_by(free(), free()) and not seen_by(Stream.null, free()) and not seen_by(Stream(), Stream())
assert seen_by(Stream.null, Stream()) and seen_by(Stream(), Stream.null) and seen_by(Stream.ptds, Stream.null)
assert seen_by(free(), free(), lambda writer, reader: reader.wait_event(writer.record()))
assert seen_by(free(), free(), lambda writer, reader: writer.synchronize())
assert seen_by(free(), free(), lambda writer, reader: [None for _ in iter(lambda: writer.done, True)])

pinned = cupyx.zeros_pinned(2)
cp.ones(2).get(out=pinned, blocking=False)
assert not pinned.any()
Stream.null.synchronize()
assert pinned.all()

assert (cp.asarray([1.6]) % -0.6).get() == 1.6 % -0.6  # only if the multiply-add is fused
assert (cp.asarray([-(2**31)], "int32") // cp.asarray([-1], "int32")).get() == -(2**31)  # x86 would trap
assert (cp.asarray([1e-40], "float32") * 2).get() == 0
assert np.array_equal(cp.arange(3000).cumsum().get(), np.arange(3000).cumsum())


def require(got, want):
    np.testing.assert_allclose(got.get(), want, atol=1e-9)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


random = np.random.default_rng(0)
for shape in ((4, 4), (2, 4, 4), (2, 33, 33)):  # each takes other routines
    real, imaginary = random.normal(size=(2, *shape))
    for a in (real, real + 1j * imaginary):
        definite = a @ adjoint(a) + np.eye(shape[-1])
        x, y, tall = cp.asarray(a), cp.asarray(definite), cp.asarray(a[..., :3])
        require(x @ y, a @ definite)
        require(x @ cp.asarray(a.reshape(-1, *shape[-2:])[0]), a @ a.reshape(-1, *shape[-2:])[0])
        require(cp.linalg.inv(x), np.linalg.inv(a))
        require(cp.linalg.solve(x, y), np.linalg.solve(a, definite))
        require(cp.linalg.slogdet(x)[1], np.linalg.slogdet(a)[1])
        require(cp.linalg.cholesky(y), np.linalg.cholesky(definite))
        for q, r in (cp.linalg.qr(tall), cp.linalg.qr(tall, "complete")):
            np.testing.assert_allclose(q.get() @ r.get(), a[..., :3], atol=1e-9)
        for is_full in (False, True):
            u, s, vh = (part.get() for part in cp.linalg.svd(tall, is_full))
            np.testing.assert_allclose((u[..., :3] * s[..., None, :]) @ vh, a[..., :3], atol=1e-9)
        for matrix, (w, v) in ((definite, cp.linalg.eigh(y)), (a, cp.linalg.eig(x))):
            np.testing.assert_allclose(matrix @ v.get(), v.get() * w.get()[..., None, :], atol=1e-9)
        require(cp.fft.ifftn(x), np.fft.ifftn(a))
        require(cp.fft.irfft(x), np.fft.irfft(a))
        require(cp.fft.rfftn(x.real), np.fft.rfftn(real))
        require(cp.sort(x), np.sort(a))

small = random.integers(-128, 128, (8, 8), "int8")
require(cp.tensordot(cp.asarray(small), cp.asarray(small), 1), small @ small)
halves = np.arange(12, dtype="float16").reshape(3, 2, 2)
require(cp.asarray(halves) @ cp.asarray(halves[0]), halves @ halves[0])

assert not usage.lacking, usage.lacking
print("all held")
