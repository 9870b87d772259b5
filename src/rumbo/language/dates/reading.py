"""What a date phrase stands for."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Reading:
    """An instant, a stretch of time or whole days; of a repetition, the first occurrence.

    `end` is exclusive, and None for an instant. `repeat` is an RFC 5545 RRULE value.
    `alternatives` are the other readings of an ambiguous phrase, likeliest first.
    `foreign` says that the phrase named a zone other than the reader's, so the echo must show it.
    `exact` says that it gave its own start and end, as "10 to 12" does; "the morning" is only a window.
    `hours`, in seconds after midnight, bound each day of a window of several, as in "next week after 11".
    """

    start: datetime
    end: datetime | None = None
    all_day: bool = False
    repeat: str | None = None
    alternatives: tuple["Reading", ...] = ()
    foreign: bool = field(default=False, compare=False)
    exact: bool = field(default=False, compare=False)
    hours: tuple[int, int] | None = None

    def allows(self, start: datetime, end: datetime) -> bool:
        """Whether that stretch keeps to the `hours` of its day."""
        if not self.hours:
            return True
        midnight = start.astimezone(self.start.tzinfo).replace(hour=0, minute=0, second=0, microsecond=0)
        opens, closes = (midnight + timedelta(seconds=each) for each in self.hours)
        return opens <= start and end <= closes
