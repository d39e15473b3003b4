"""An adapter for PyTorch, with the fields and calling conventions of the first release."""

from array_api_tests.target.adapters import Adapter
from array_api_tests.target.adapters.base import Autodiff


def fetch(x):
    return x.detach().numpy(force=True)


def put(data, device):
    import torch

    return torch.tensor(data, device=device)


def address(x):
    return x.data_ptr(), x


def vjp(f, *inputs):
    import torch

    y, pull_back = torch.func.vjp(f, *inputs)
    return pull_back(y)


def jvp(f, *inputs):
    import torch

    return torch.func.jvp(f, inputs, tuple(x.clone() for x in inputs))[1:]


def adapt(xp):
    return Adapter(
        "old",
        fetch,
        put,
        address,
        autodiff=[Autodiff("old way", {"vjp": vjp, "jvp": jvp})],
        conjugate="{}.conj()",
        slow_calls=True,
        setup=["import torch  # from the adapter"],
        notes=["A note from the adapter."],
    )
