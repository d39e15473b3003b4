"""The compilers of libraries. Reproducers carry each `compile` function."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...spaces.planner import CompileBudget


@dataclass(frozen=True)
class Compiler:
    name: str
    compile: Callable[[Any], Any]  # a function of arrays, to the same function compiled whole
    compile_many: Callable[[Any], Any] | None = None  # the same, but quicker for many small calls
    # `screen(f, *inputs)` raises if `f` does, and costs little.
    screen: Callable[..., Any] = lambda f, *inputs: f(*inputs)
    # Whether an error only says that the call is left to eager execution.
    declines: Callable[[BaseException], bool] = lambda error: False
    # True while it reads a function's code. One that traces by running the function needs none.
    is_translating: Callable[[], bool] = lambda: False
    cpp: str | None = None  # the command of the C++ compiler that it runs
    release: Callable[[], None] | None = None  # frees the memory that compiled functions hold
    budget_share: CompileBudget = field(default_factory=CompileBudget)


def jax_compiler() -> Compiler:
    import jax

    def compiled(f: Any) -> Any:
        import jax

        return jax.jit(f)

    # A graph costs little beyond its calls, and a crash in one of its own needs no search.
    alone = CompileBudget(together=1)
    return Compiler("jax.jit", compiled, screen=jax.eval_shape, release=jax.clear_caches, budget_share=alone)


def _in_stages(nodes: list[Any]) -> list[Any]:
    """Inductor starts a new C++ file, which takes a second, after each call of a kernel that it does not
    generate. So run all such calls that are ready, then all the generated kernels that are, and so on.
    """
    stages: dict[str, int] = {}
    for node in nodes:
        earliest = max((stages.get(name, 0) for name in node.ancestors), default=0)
        stage = earliest + (earliest + (not node.is_extern())) % 2
        stages.update(dict.fromkeys(node.get_operation_names(), stage))
    return sorted(nodes, key=lambda node: stages[min(node.get_operation_names())])


def torch_compiler() -> Compiler:
    import torch._inductor

    def compiled(f: Any) -> Any:
        import torch

        return torch.compile(f, backend="inductor", fullgraph=True, dynamic=False)

    def breaks_the_graph(error: BaseException) -> bool:
        """Without `fullgraph`, the call would be run eagerly. So is one that needs an array as a number."""
        reads_a_number = "GuardOnDataDependentSymNode" in str(error) or "data-dependent expression" in str(
            error
        )
        return (
            isinstance(error, torch._dynamo.exc.Unsupported | torch._dynamo.exc.UserError) or reads_a_number
        )

    # Threads would wait for each other after every small loop, which is slow beside another worker.
    options: dict[str, Any] = {
        "cpp.threads": 1,
        "_post_fusion_custom_pass": _in_stages,
        "reorder_for_peak_memory": False,
    }
    options = {name: value for name, value in options.items() if name in torch._inductor.list_options()}
    usual = {"win32": "cl", "darwin": "clang++"}.get(sys.platform, "g++")
    return Compiler(
        "torch.compile",
        compiled,
        lambda f: torch.compile(f, backend="inductor", fullgraph=True, dynamic=False, options=options),
        declines=breaks_the_graph,
        is_translating=torch.compiler.is_compiling,
        cpp=os.environ.get("CXX", usual),
        release=torch.compiler.reset,
        budget_share=CompileBudget(0.7, 0.7, 0.3),
    )


def mlx_compiler() -> Compiler:
    import mlx.core

    def compiled(f: Any) -> Any:
        import mlx.core

        return mlx.core.compile(f)

    # A GPU has its own compiler, and on Windows MLX finds Visual Studio's by itself.
    needs_cpp = mlx.core.default_device() == mlx.core.cpu and sys.platform != "win32"
    # It builds each fused kernel on its own, and nothing for a single step.
    return Compiler(
        "mlx.core.compile",
        compiled,
        cpp="g++" if needs_cpp else None,
        budget_share=CompileBudget(1, 0.17, 0.2),
    )
