"""The Markdown comparison of related runs."""

import pytest

from array_api_tests.cli import main

from .several_libraries import several_libraries


@pytest.fixture
def compare(tmp_path, capsys):
    paths = several_libraries(tmp_path)

    def lines(*places):
        assert main(["compare", *(str(paths[place]) for place in places or range(len(paths)))]) == 0
        return capsys.readouterr().out.splitlines()

    return lines


def test_a_compiled_run_keeps_the_eager_gaps_and_earns_nothing_by_a_name(compare):
    assert "| `torch-compiled` | 1.0 | 1 of 2 | 1 of 2; 1 more not tested |" in compare(1)
    lines = compare(0, 1)
    assert "| `torch-compiled` | 1.0 | 0 of 2 | 0 of 2; 1 more not tested |" in lines
    assert "| `take` | ✗ 1 | ✗ 1 |" in lines and "| `nonzero` | ✓ | not tested |" in lines


def test_edges_and_the_wrapped_array_are_apart(compare):
    lines = compare(0, 3)
    assert "| `array_api_compat.torch` | 1.0 | 2 of 3 | 1 of 3 |" in lines
    assert "| `array_api_compat.torch` | Its own functions | 1 of 2 | 1 of 2 |" in lines
    assert "|  | The methods of `torch`'s array | 1 of 1 | 0 of 1 |" in lines
    assert "| `__complex__` | ◇ 1 | ◇ 1 † |" in lines


def test_only_independent_libraries_put_a_clause_in_doubt(compare):
    (row,) = [line for line in compare() if "](https://example.org/page)" in line]
    assert row.startswith("| [`__complex__/nan`]") and row.endswith("| 3 of 3, at the edges | none |")
    # Four runs of one library, and one other.
    assert "## Clauses that nearly every library fails" not in compare(0, 1, 2, 3, 4)
