"""What pytest should make of a job's results."""

import json
from dataclasses import dataclass

from ..engine.check import Job
from ..engine.running import JobResult
from ..results.terminal import failure_text
from .settings import Settings


@dataclass(frozen=True)
class Ending:
    outcome: str  # passed, failed, xfailed or skipped
    text: str
    payload: str  # the results as JSON, which crosses from a worker faster than nested data

    @classmethod
    def of(cls, job: Job, done: JobResult, settings: Settings) -> "Ending":
        chosen = {result.id for result in done.results if result.topic in settings.selection.topics}
        handed_over = [(own, other) for own, other in done.handed_over if own in chosen]
        owners = {other for _, other in handed_over}
        results = [
            r
            for r in done.results
            if r.id in chosen or r.outcome == "crashed" or (r.is_failure and r.id in owners)
        ]
        payload = json.dumps(
            {"results": results, "observations": done.observations, "handed_over": handed_over}, default=vars
        )
        if fatal := [result for result in results if settings.blank.is_fatal(result)]:
            texts = [failure_text(result) for result in fatal]
            if settings.terms.seed:
                texts.append(f"repeat with: {settings.command} --array-api-function={job.api.name}")
            return cls("failed", "\n".join(texts), payload)
        if failed := [result for result in results if result.is_failure]:
            return cls(
                "xfailed",
                ", ".join(f"{r.id} ({'known' if r.expected else r.level})" for r in failed),
                payload,
            )
        if any(result.outcome == "passed" for result in results):
            return cls("passed", "", payload)
        return cls(
            "skipped", results[0].reason if results else "nothing of the chosen topics applies", payload
        )
