"""Joining stretches of time, and cutting gaps out of them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

from rumbo.errors import RumboError

T = TypeVar("T", bound=Any)
Stretch = tuple[datetime, datetime]


def merged(stretches: Iterable[tuple[T, T]]) -> list[tuple[T, T]]:
    """The stretches in order, with those that touch joined."""
    joined: list[tuple[T, T]] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def without(stretches: Iterable[tuple[T, T]], gaps: Sequence[tuple[T, T]]) -> Iterator[tuple[T, T]]:
    """What is left of the stretches. Both are in order of their starts."""
    passed = 0
    for start, end in stretches:
        while passed < len(gaps) and gaps[passed][1] <= start:
            passed += 1
        for index in range(passed, len(gaps)):
            gap_start, gap_end = gaps[index]
            if gap_start >= end:
                break
            if gap_start > start:
                yield start, gap_start
            start = max(start, gap_end)
        if start < end:
            yield start, end


def end_before_start(name: str) -> RumboError:
    return RumboError(
        "end_before_start",
        f"“{name}” would end before it starts. Check its dates.",
        f"«{name}» terminaría antes de empezar. Revisa sus fechas.",
    )
