"""Which jobs a run consists of. Their node ids are the same in a checkout and in an installed package."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..engine.check import Check, Job, jobs
from ..errors import UsageError, unknown
from ..official.lists import PACKAGE, Resolver, covers_node, node_id, within_package
from ..results.merging import Shard
from ..spec import Spec


class Selection:
    def __init__(
        self,
        spec: Spec,
        checks: list[Check],
        functions: list[str] | None,
        topics: list[str],
        shard: Shard | None,
        arguments: Sequence[str],
        folder: Path,
    ) -> None:
        self.spec, self.checks, self.functions, self.topics = spec, checks, functions, topics
        for argument in arguments:
            if PACKAGE not in argument and not os.path.exists(folder / argument):  # noqa: PTH110 - never raises
                raise UsageError(
                    f"there is no file or folder {argument}. To choose an API, give --array-api-function."
                )
        # Any other path, such as the folder of the user's own project, chooses nothing.
        self.paths = sorted({within_package(argument) for argument in arguments if PACKAGE in argument})
        self._tests = [self._test_for(path) for path in self.paths]
        apis = functions or list(spec.apis)
        # The unselected jobs of these APIs tell which results are partial.
        self.candidates = {node_id(job): job for job in jobs(spec, checks, shard.of(apis) if shard else apis)}
        self.jobs = {nodeid: job for nodeid, job in self.candidates.items() if self._wants(job)}

    def _wants(self, job: Job) -> bool:
        on_topic = any(clause.topic in self.topics for clause in job.clauses)
        return on_topic and (not self._tests or any(test(job) for test in self._tests))

    def _test_for(self, path: str) -> Callable[[Job], bool]:
        if any(covers_node(path, job) for job in jobs(self.spec, self.checks)):
            return lambda job: covers_node(path, job)
        if found := Resolver(self.spec).resolve(path):
            return lambda job: any(clause.id in found.ids for clause in job.declared)
        nodeids = [node_id(job) for job in jobs(self.spec, self.checks)]
        raise unknown(
            "path or test id", path, nodeids if "::" in path else {n.partition("::")[0] for n in nodeids}
        )
