"""Sums up each lookup and request in a word, so that the circuit breaker can see many hosts answer alike."""

from enum import Enum, auto
from typing import NamedTuple

import xxhash

from ..common.urls import host_key
from .http.response import Response

RECENT_HOSTS = 8


class Stage(Enum):
    LOOKUP = auto()
    REQUEST = auto()


class Answer(NamedTuple):
    stage: Stage
    host: str
    url: str
    summary: str  # equal for like answers, such as "timeout" or "HTTP 403"
    suspicious: bool = False  # trouble on our side could have caused it
    silent: bool = False  # nothing at all came back, not even a refusal


class RecentAnswers:
    """The latest answer of each of the last few hosts, for lookups and for requests."""

    def __init__(self) -> None:
        self._latest: dict[Stage, dict[str, Answer]] = {stage: {} for stage in Stage}

    def add(self, answer: Answer) -> None:
        latest = self._latest[answer.stage]
        latest.pop(answer.host, None)
        latest[answer.host] = answer
        if len(latest) > RECENT_HOSTS:
            del latest[next(iter(latest))]

    def of(self, stage: Stage) -> list[Answer]:
        return list(self._latest[stage].values())

    def take(self) -> list[Answer]:
        answers = [answer for stage in Stage for answer in self.of(stage)]
        self._latest = {stage: {} for stage in Stage}
        return answers


def answer_of(response: Response, previous: Answer | None) -> Answer:
    """A log-in portal or a refusing proxy gives an error, a redirect to itself, or one page for every URL."""
    host, status = host_key(response.url), response.status
    if location := response.location:
        summary, suspicious = f"a redirect to {location.partition('?')[0]}", host_key(location) != host
    elif status >= 300:
        summary = f"HTTP {status}"
        suspicious = status not in (304, 404, 410) and response.retry_after is None
    else:
        summary = f"the page {xxhash.xxh3_64_hexdigest(response.body)}"
        repeated = previous and previous.summary == summary
        suspicious = bool(previous and repeated and (previous.suspicious or previous.url != response.url))
    return Answer(Stage.REQUEST, host, response.url, summary, suspicious)
