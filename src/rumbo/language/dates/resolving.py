"""Turning a moment into the readings that it has at a given time."""

from datetime import date, datetime, timedelta, timezone, tzinfo

from rumbo.language.dates.hours import Hours, hours_of
from rumbo.language.dates.meaning import DAY, Amount, DayPart, Moment
from rumbo.language.dates.periods import ONE_DAY, Span, moved
from rumbo.language.dates.placing import Place, cycle_of
from rumbo.language.dates.reading import Reading
from rumbo.language.dates.refusals import Unreadable, ends_before_start
from rumbo.language.dates.vocabulary import END_OF_DAY
from rumbo.language.dates.zones import day_start, elapsed, instants, settled, zones_named


def is_over(reading: Reading, now: datetime) -> bool:
    # Datetimes of one zone compare by the wall clock, which runs backwards once a year.
    if reading.end:
        return reading.end.timestamp() <= now.timestamp()
    return reading.start.timestamp() < now.replace(second=0).timestamp()


class Resolver:
    def __init__(self, now: datetime, country: str | None, *, past: bool = False) -> None:
        self.now = now
        self.past = past
        self.place = Place(now.date(), country)

    def moment(self, moment: Moment) -> list[Reading]:
        if moment.from_now:
            return [self.from_now(moment)]
        moment = ending_the_day(moment)
        spans = self.place.spans(moment)
        likeliest: list[Reading] = []
        others: list[Reading] = []
        for hours in hours_of(moment):
            try:
                chosen = self._chosen(moment, spans, hours)
            except Unreadable:
                if not likeliest:  # Another hour must not stand in, unasked, for one that does not exist.
                    raise
                continue
            likeliest += chosen[0]
            others += [reading for readings in chosen[1:] for reading in readings]
        if not (moment.clock and moment.clock.digital):  # "Today at 9", said at noon, is in the evening.
            likeliest.sort(key=lambda reading: is_over(reading, self.now))
        return likeliest + others

    def _chosen(self, moment: Moment, spans: list[Span], hours: Hours) -> list[list[Reading]]:
        if moment.floats and not moment.shift:
            rough = [self._roughly(moment, span, hours) for span in spans]
            spans = [spans[index] for index in self.worth_saying(moment, rough)]
        first = self.on(moment, spans[0], hours)
        return [first, *(self._if_it_exists(moment, span, hours) for span in spans[1:])]

    def _if_it_exists(self, moment: Moment, span: Span, hours: Hours) -> list[Reading]:
        try:
            return self.on(moment, span, hours)
        except Unreadable:
            return []

    def _roughly(self, moment: Moment, span: Span, hours: Hours) -> Reading:
        """Enough of a reading to tell whether it is over, even if the clocks skip its hour."""
        if hours is None or (moment.dated and not moment.is_one_day):
            return self._whole_days(span)
        midnight = datetime.combine(span.start, datetime.min.time(), self._zones(moment)[0])
        start = midnight + timedelta(seconds=hours[0])
        return Reading(start, midnight + timedelta(seconds=hours[1]) if hours[1] and not moment.clock else None)

    def worth_saying(self, moment: Moment, turns: list[Reading]) -> list[int]:
        """Of the turns of something that comes round: the next, and any other that may be meant."""
        if self.past:
            return [max((n for n, turn in enumerate(turns) if turn.start <= self.now), default=0)]
        coming = next((n for n, turn in enumerate(turns) if not is_over(turn, self.now)), len(turns) - 1)
        today, cycle = self.now.date(), cycle_of(moment)
        ahead = turns[coming].start.date() - today
        if cycle == "week" and ahead.days <= 0 and coming + 1 < len(turns):
            begun = ahead.days < 0  # Said on Wednesday, "Monday to Friday" is more likely next week's.
            return [coming + 1, coming] if begun and moment.picks and moment.is_one_day else [coming, coming + 1]
        if coming and cycle == "year" and moment.picks[:1] and moment.picks[0].unit == "week":
            # Week numbers go with the year in hand, so this year's leads while it is the nearer.
            over = turns[coming - 1].start.date()
            if over.isocalendar().year == today.year and today - over < ahead:
                return [coming - 1, coming]
        if cycle not in ("day", "week") and coming and today - turns[coming - 1].start.date() < ahead / 3:
            return [coming, coming - 1]
        return [coming]

    def on(self, moment: Moment, span: Span, hours: Hours) -> list[Reading]:
        """The moment on those days, at those hours: several if its zone or its hour is in doubt."""
        if hours is None:
            if moment.length:
                span = Span(span.start, self.end_after(span.start, moment.length))
            return [self._whole_days(span)]
        if hours[1] and span.end - span.start > ONE_DAY and not moment.is_one_day:
            return [self.each_day(span, (hours[0], hours[1]))]
        readings = []
        for zone in self._zones(moment):
            for start in self._instants(span.start, hours[0], zone, typed=bool(moment.clock)):
                if hours[1] is not None:
                    ends = self._instants(span.start, hours[1], zone, typed=bool(moment.clock))
                    readings += [self._timed(start, end) for end in ends if end.timestamp() > start.timestamp()]
                else:
                    readings.append(self._timed(start, moment.length and self._later(start, moment.length)))
        return readings

    def each_day(self, span: Span, hours: tuple[int, int]) -> Reading:
        edges = zip((span.start, span.end - ONE_DAY), hours, strict=True)
        start, end = (self._instants(day, seconds, self.now.tzinfo, typed=False)[0] for day, seconds in edges)
        return Reading(start, end, hours=hours)

    def end_after(self, first: date, length: Amount) -> date:
        """The day after a stretch of that length that starts on `first`."""
        if length.workdays:
            end = moved(first - ONE_DAY, length, self.place.country) + ONE_DAY
        else:
            end = moved(first, length, self.place.country)
        if end <= first:
            raise ends_before_start()
        return end

    def _instants(self, day: date, seconds: int, zone: tzinfo | None, *, typed: bool) -> list[datetime]:
        if typed and seconds != DAY:
            return instants(day, seconds, zone)
        return [settled(datetime.combine(day, datetime.min.time(), zone) + timedelta(seconds=seconds))]

    def _zones(self, moment: Moment) -> list[tzinfo | None]:
        return [*zones_named(moment.zone)] if moment.zone else [self.now.tzinfo]

    def _whole_days(self, span: Span) -> Reading:
        return Reading(day_start(span.start, self.now.tzinfo), day_start(span.end, self.now.tzinfo), all_day=True)

    def _timed(self, start: datetime, end: datetime | None) -> Reading:
        """An offset that agrees with the reader's zone is taken for that zone, with its clock changes."""
        own = self.now.tzinfo
        if isinstance(start.tzinfo, timezone) and start.astimezone(own).utcoffset() == start.utcoffset():
            start = start.astimezone(own)
        return Reading(start, end and end.astimezone(start.tzinfo), foreign=start.tzinfo != own)

    def _later(self, start: datetime, by: Amount) -> datetime:
        day = moved(start.date(), by, self.place.country)
        return elapsed(start if day == start.date() else datetime.combine(day, start.timetz()), by.seconds)

    def from_now(self, moment: Moment) -> Reading:
        start = self._later(self.now, moment.from_now or Amount()).astimezone(self._zones(moment)[0])
        return self._timed(start, moment.length and self._later(start, moment.length))


def ending_the_day(moment: Moment) -> Moment:
    """ "The end of Friday" is a time; the end of anything longer is a day."""
    whole = moment._replace(edge=None)
    if not (moment.edge and whole.is_one_day):
        return moment
    if moment.edge == "end" and not moment.timed:
        return whole._replace(clock=END_OF_DAY.clock)
    if moment.edge in ("early", "start") and not moment.timed:
        return whole._replace(part=DayPart(8, 10, 0, 12))
    if moment.edge == "later" and moment.timed:  # "Later today at 5" adds nothing to the hour.
        return whole
    raise Unreadable(
        "that part of the day is too vague. Give an hour",
        "esa parte del día es muy imprecisa. Indica una hora",
    )
