"""The headline properties draw 200 examples, and a failing one is tried first on the next local run."""

import json

from ..harness import ROOT, python

LIBRARY = """
import json, os, atexit
from numpy import *
from numpy import __array_api_version__, __array_namespace_info__
import numpy

shapes = []
atexit.register(lambda: shapes and json.dump(shapes, open("shapes.json", "w")))


def astype(x, dtype, /, *, copy=True, device=None):
    shapes.append(x.shape)
    is_faulty = "BROKEN" in os.environ and x.dtype == "float64" and 5 < x.size < 24 and x.ndim == 1
    is_faulty |= "ALWAYS" in os.environ
    return numpy.astype(x, dtype, copy=copy or is_faulty)
"""
SHRUNK = [6], [7], [8]


def run(folder, *options, **variables):
    (folder / "recording.py").write_text(LIBRARY)
    chosen = "--array-api-module=recording", "--array-api-function=astype", "-k", "test_no_op_identity"
    env = {"PYTHONPATH": f"{ROOT}", "CI": "", **variables}
    done = python("-m", "pytest", *chosen, *options, cwd=folder, env=env)
    return done, json.loads((folder / "shapes.json").read_text())


def test_a_sound_library_meets_200_examples(tmp_path):
    done, shapes = run(tmp_path)
    assert done.code == 0 and len(shapes) >= 200 and len({*map(tuple, shapes)}) > 30


def test_a_failing_example_is_shrunk_and_is_tried_first_the_next_time_but_not_in_ci(tmp_path):
    done, shapes = run(tmp_path, "--max-examples=1000", BROKEN="1")
    assert done.code == 1 and shapes[1] not in SHRUNK  # the call before only tells whether astype works
    done, shapes = run(tmp_path, "--max-examples=1", BROKEN="1")
    assert done.code == 1 and shapes[1] in SHRUNK
    assert run(tmp_path, "--max-examples=1", BROKEN="1", CI="true")[0].code == 0
    assert run(tmp_path, "--max-examples=1", "--array-api-report=report.json", BROKEN="1")[0].code == 0


def test_a_fault_that_the_plan_finds_is_red_here_too_with_the_same_failures(tmp_path):
    done, _ = run(tmp_path, ALWAYS="1")
    assert (
        done.code == 1
        and "clause:   astype/no-op-identity" in done.output
        and "call is drawn" not in done.output
    )
