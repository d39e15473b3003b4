"""A pytest plugin that turns Hypothesis's shrinking off: the official suite's best case for speed."""

import pytest
from hypothesis import Phase, settings


@pytest.hookimpl(trylast=True)
def pytest_configure() -> None:
    settings.register_profile(
        "no-shrinking", settings(), phases=[Phase.explicit, Phase.generate], database=None
    )
    settings.load_profile("no-shrinking")
