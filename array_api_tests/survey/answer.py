"""What one library made of the expression, as it passes between processes."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self


@dataclass
class Part:
    """An array or a plain value in the result."""

    path: str  # within the result, such as "[0]" or ".values"
    type: str
    value: str = ""
    dtype: str = ""
    shape: str = ""
    error: str = ""


@dataclass
class Answer:
    module: str
    version: str = ""  # empty until the library is imported
    parts: list[Part] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    printed: str = ""
    error: str = ""
    is_complete: bool = False
    label: str = ""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**fields | {"parts": [Part(**part) for part in fields["parts"]]})
