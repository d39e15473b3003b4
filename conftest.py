"""In a checkout, decides between the conformance checks and the project's own tests."""

import os
from pathlib import Path

from array_api_conformance_plugin import NAME, expanded, is_asked_for

ROOT = Path(__file__).resolve().parent


def pytest_addoption(parser, pluginmanager):
    config = pluginmanager.get_plugin("pytestconfig")
    args = expanded(config.invocation_params.args)
    paths = [(config.invocation_params.dir / arg.partition("::")[0]).resolve() for arg in args]

    def names(folder):
        return any(path.is_relative_to(ROOT / folder) for path in paths)

    by_variable = os.environ.get("ARRAY_API_TESTS_MODULE") and not names("tests")
    if is_asked_for(args, parser) or names("array_api_tests") or by_variable:
        pluginmanager.import_plugin(NAME)
