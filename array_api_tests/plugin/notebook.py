"""What a run has learnt from its probes. As a folder, it outlives a process and workers share it."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import Death, UsageError

_POLL = 0.02


def digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()


class Fate(NamedTuple):
    """Of a probe: the key of the call that it died in, and how. There is no death if it survived."""

    key: int = 0
    death: Death | None = None


class Notebook:
    """A probe's file is empty while the probe is being made."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def claim(self, probe: str, patience: float, while_waiting: Callable[[], None]) -> Fate | None:
        """Its fate, or None if the caller is to make it. One that another worker is making is waited for."""
        for _ in range(round(patience / _POLL)):
            with self._writing(), suppress(FileExistsError):
                (self.folder / probe).touch(exist_ok=False)
                return None
            if fate := self.read(probe):
                return fate
            while_waiting()
            time.sleep(_POLL)
        return None

    def read(self, probe: str) -> Fate | None:
        with suppress(FileNotFoundError):
            if (text := (self.folder / probe).read_text(encoding="ascii")).endswith("\n"):
                key, death = json.loads(text)
                return Fate(key, death and Death(*death))
        return None

    def write(self, probe: str, fate: Fate) -> None:
        with self._writing():
            (self.folder / probe).write_text(f"{json.dumps(fate)}\n", encoding="ascii")

    def release(self, probe: str) -> None:
        """It is to be made again."""
        (self.folder / probe).unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(f"cannot write to {self.folder}: {error.strerror}") from None
