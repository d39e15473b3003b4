"""Gives the results of an older report the fields that it has only as words. Nothing else reads a message."""

import re

from .kinds import NOT_FINITE, OF_SIGN, OF_TYPE
from .model import EDGE_TOPICS, Failure, InputSummary, Result, keyword_in

_KEYWORD = re.compile(r"\b(\w+)=(?!=)(True|False|None|\(\)|0(?=[,)])|)")
_INPUT = re.compile(r"^ +\w+ = .*  \((\w+)[^()]*, shape \(([\d, ]{0,200})\)", re.MULTILINE)
_ERROR = re.compile(r"\braised (\w+:.*?)(?:; the error due is .*)?$")
_ANSWERS = re.compile(r" is (.+?)(?: for .*)?, not (.+?)(?: \(\d+ of .*)?$")
_NOT_FINITE = re.compile(r" is \[*-?np\.(inf|nan)\b.*, not \[*-?np\.(inf|nan)\b")
_ABOUT_TYPE = re.compile(r"is not an array|^type\(|isinstance\(|AttributeError|^out\.dtype")


def upgrade(result: Result) -> None:
    if result.outcome == "blocked" and not result.blocked_by:
        result.blocked_by = result.reason.removeprefix("needs ").partition(", which ")[0]
        refused = re.search(r"(\w+)= is refused", result.reason)
        result.keyword = refused[1] if refused else ""
    for failure in result.failures:
        if not failure.got:
            _upgrade_failure(failure)
            failure.edge = result.topic in EDGE_TOPICS or failure.difference in (OF_SIGN, NOT_FINITE)


def _upgrade_failure(failure: Failure) -> None:
    lines = {
        label: rest.strip() for label, _, rest in (n.partition(":") for n in failure.message.splitlines())
    }
    failure.call, failure.got = lines.get("called", ""), lines.get("got", "")
    failure.keywords = dict(_KEYWORD.findall(failure.call))
    failure.keyword = keyword_in(failure.message) or failure.keyword
    failure.inputs = [
        InputSummary(dtype, [int(side) for side in re.findall(r"\d+", shape)])
        for dtype, shape in _INPUT.findall(failure.message)
    ]
    error = _ERROR.search(failure.got)
    failure.error, failure.difference = error[1] if error else "", _difference(failure.got)


def _difference(got: str) -> str:
    answers = _ANSWERS.search(got)
    if answers and answers[1] != answers[2]:
        is_of_sign = len({re.sub(r"-(?=0\.0\b|np\.nan)", "", each) for each in answers.groups()}) == 1
    else:
        is_of_sign = got.startswith("zeros with the signs")
    if is_of_sign:
        return OF_SIGN
    return OF_TYPE if _ABOUT_TYPE.search(got) else NOT_FINITE if _NOT_FINITE.search(got) else ""
