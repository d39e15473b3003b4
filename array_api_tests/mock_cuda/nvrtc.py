"""NVRTC, played by g++."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import plain
from .building import BuildFailed, build, digest
from .usage import usage

# NVRTC's code wraps on overflow and fuses multiply-adds, and a GPU faults on a misaligned access.
_AS_ON_A_GPU = ("-fwrapv", "-O1", "-mfma", "-fexpensive-optimizations", "-fsanitize=alignment")
# The compiler takes more time than all else in a run.
_FOR_SPEED = ("-fwhole-program", "-fvisibility=hidden", "-fno-exceptions", "-fno-asynchronous-unwind-tables")
_LINKING = (
    "-shared",
    "-s",
    "-nostdlib",
    "-fno-use-linker-plugin",
    "-Wl,-z,noseparate-code,-z,norelro",
    "-lgcc",
)

_LEADING_INCLUDES = re.compile(r"(\s*#include <[^>]+>\n)*")
_KERNEL = re.compile(r'extern\s+"C"\s+__global__\s+void\s+(\w+)')
_DYNAMIC_SHARED_ARRAY = re.compile(r"extern\s+__shared__\s+(?P<type>[^;]+?)\s*(?P<name>\w+)\[\];")
_WAITS = re.compile(r"__(sync|shfl|any)")
_DOUBLES = re.compile(r"(typedef |CArray<)[\w:<]*double")


@dataclass
class NvrtcProgram:
    source: str
    expressions: list[str] = field(default_factory=list)  # each names an instance of a template
    log: str = ""
    library: bytes = b""  # the path, which stands for the cubin

    def symbol(self, expression: str) -> str:
        return f"expression{self.expressions.index(expression)}"


def functions(error_type: type[Exception]) -> dict[str, Any]:
    """For CuPy's module `nvrtc`, by name."""

    def compile_program(program: NvrtcProgram, options: Sequence[str]) -> None:
        try:
            program.library = bytes(compiled(program, options)) if program.source else b""
        except (BuildFailed, OSError) as error:
            program.log = f"g++, in place of NVRTC, says:\n{error}"
            # There is no telling whether NVRTC would have taken it.
            cause = next((line for line in str(error).splitlines() if "error" in line), str(error))
            usage.lacking.add(f"a kernel ({plain(cause)})")
            raise error_type.__new__(error_type) from None  # its `__init__` would ask NVRTC for words

    return {
        "getVersion": lambda: (12, 9),
        "createProgram": lambda source, *_: NvrtcProgram(source),
        "destroyProgram": lambda program: None,
        "addNameExpression": lambda program, expression: program.expressions.append(expression),
        "getLoweredName": NvrtcProgram.symbol,
        "compileProgram": compile_program,
        "getProgramLog": lambda program: program.log,
        "getCUBIN": lambda program: program.library,
        "getPTX": lambda program: program.library,
    }


def compiled(program: NvrtcProgram, options: Sequence[str]) -> Path:
    source = _DYNAMIC_SHARED_ARRAY.sub(r"\g<type>* \g<name> = (\g<type>*)mock_shared_memory;", program.source)
    kernels = {name: name for name in _KERNEL.findall(source)}
    kernels |= {program.symbol(each): each for each in program.expressions}
    cooperates = bool(_WAITS.search(source))
    # CUDA flushes only float32, and x86 both widths or neither.
    flushes = "-ftz=true" in options and not _DOUBLES.search(source)
    for symbol, kernel in kernels.items():
        source += f"\nMOCK_EXPORT({symbol}, {cooperates:d}, {flushes:d}, {kernel})"
    flags = (*_AS_ON_A_GPU, *_FOR_SPEED, *(option for option in options if option.startswith(("-I", "-D"))))
    includes = next(_LEADING_INCLUDES.finditer(source))[0]
    return build(
        source.removeprefix(includes), [*flags, "-include", _precompiled(includes, flags), *_LINKING]
    )


@cache
def _precompiled(includes: str, flags: tuple[str, ...]) -> str:
    """Its name tells the state of CuPy's headers, and is part of each kernel's."""
    source = f'// {_state_of_headers()}\n#include "builtins.h"\n#include "entry.h"\n{includes}'
    return str(build(source, [*flags, "-c"], ".h.gch").with_suffix(""))


@cache
def _state_of_headers() -> str:
    import cupy

    folder = Path(cupy.__file__).parent / "_core" / "include" / "cupy"
    own = sorted([*folder.glob("*.*"), *folder.glob("complex/*")])  # the rest is NVIDIA's
    return digest(cupy.__version__, *(path.read_bytes() for path in own))
