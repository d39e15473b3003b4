"""What the mock has been asked for, so that a verdict of its making is not given as CuPy's."""

from dataclasses import dataclass, field


@dataclass
class Usage:
    played: set[str] = field(default_factory=set)  # the parts of CUDA whose numbers NumPy has computed
    lacking: set[str] = field(default_factory=set)  # what it could not do

    def add(self, other: "Usage") -> None:
        self.played |= other.played
        self.lacking |= other.lacking

    def taken(self) -> "Usage":
        """All so far, which is then forgotten."""
        so_far = Usage(self.played, self.lacking)
        self.played, self.lacking = set(), set()
        return so_far


usage = Usage()
