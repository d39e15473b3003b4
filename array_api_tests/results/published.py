"""The reports behind reports/, which ship in the package as one archive."""

import io
import json
import lzma
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import UsageError
from ..files import MEGABYTE, read_text
from .report import SIZE_LIMIT, Report, parse_report

ARCHIVE = Path(__file__).with_name("published.tar.xz")
# Reports share most of their text. A window over several halves the size, and all unpack in 0.2 s.
_FILTER = {"id": lzma.FILTER_LZMA2, "dict_size": 64 * MEGABYTE, "mf": lzma.MF_HC4, "nice_len": 273}


def packed(reports: Mapping[str, Path]) -> bytes:
    """The same reports give the same bytes: a new member of an archive has no time and no owner."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, path in sorted(reports.items()):
            data = json.dumps(json.loads(read_text(path, SIZE_LIMIT)), separators=(",", ":")).encode()
            member = tarfile.TarInfo(f"{name}.json")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return lzma.compress(stream.getvalue(), filters=[_FILTER])


@contextmanager
def _opened() -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(ARCHIVE, "r:xz") as archive:
            yield archive
    except (OSError, EOFError, tarfile.TarError, lzma.LZMAError) as error:
        raise UsageError(f"cannot read {ARCHIVE}: {error}. Install array-api-conformance again.") from None


def published_names() -> list[str]:
    with _opened() as archive:
        return [name.removesuffix(".json") for name in archive.getnames()]


def read_published(names: Sequence[str]) -> dict[str, Report]:
    found = {}
    with _opened() as archive:
        for member in archive:
            name = member.name.removesuffix(".json")
            if name in names and (stream := archive.extractfile(member)):
                found[name] = parse_report(stream.read().decode(), ARCHIVE / member.name)
    for name in names:
        if name not in found:
            raise UsageError(f"no results are published for {name!r}. {published_choices()}")
    return {name: found[name] for name in names}


def published_choices() -> str:
    return f"The published results are of: {', '.join(published_names())}."
