from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from rumbo import RumboError
from rumbo.language.dates import describe, read_when

MADRID = ZoneInfo("Europe/Madrid")
WEDNESDAY = datetime(2027, 1, 13, 11, 20, tzinfo=MADRID)


def read(phrase, language="es", now=WEDNESDAY, country=None):
    return read_when(phrase, now=now, language=language, country=country)


def short(reading):
    """Days as first..last, times as start or start..end; the year only when it is not 2027."""
    form = "%Y-%m-%d" if reading.all_day else "%Y-%m-%d %H:%M"
    end = reading.end - timedelta(1) if reading.all_day else reading.end
    ends = [reading.start] if end in (None, reading.start) else [reading.start, end]
    return "..".join(moment.strftime(form).removeprefix("2027-") for moment in ends)


def every(reading):
    return [short(each) for each in (reading, *reading.alternatives)]


@pytest.mark.parametrize(
    ("expected", "phrases"),
    [
        ("01-14", "mañana|MANANA|para mañana|mañana jueves|tomorrow|el próximo día laborable|+1d"),
        ("01-15", "pasado mañana|el viernes|vie|viernes 15|el 15|day after tomorrow|by Friday|end of the week"),
        ("01-18", "a partir del lunes|en 3 días hábiles|el lunes de la semana que viene|start of next week"),
        ("01-18", "después del finde|after the weekend|el lunes sin falta|Monday at the latest|Monday onwards"),
        ("01-19", "el mar 19|el mar. 19|no más tarde del martes"),
        ("01-21", "pasado el 20 de enero|el día siguiente al 20"),
        ("01-22", "dentro de dos viernes|two Fridays from now"),
        ("01-23", "dentro de semana y media|a week and a half from now"),
        ("03-19", "19 mar|el 19 de mar|March 19|Mar 19, 2027|San José"),
        ("03-29", "pasada la Semana Santa|a la vuelta de Semana Santa"),
        ("03-01..03-15", "primera mitad de marzo|first half of March"),
        ("02-16..02-28", "la segunda mitad del mes que viene"),
        ("03-15..03-21", "la semana antes de Semana Santa|the week before Easter"),
        ("03-20..03-21", "el finde anterior al 24 de marzo|the weekend before Easter"),
        ("01-18..01-20", "lunes, martes y miércoles|18, 19 y 20 de enero|del lun 18 al mié 20"),
        ("01-14..01-15", "mañana y pasado|mañana y pasado mañana|tomorrow and the day after|tomorrow and Friday"),
        ("01-21..01-22", "next Thursday and Friday|Thursday and Friday next week|el jueves y el viernes que viene"),
        ("01-13..01-14", "hoy y mañana|today and tomorrow"),
        ("01-31..02-01", "31 January and 1 February|el 31 de enero y el 1 de febrero"),
        ("02-01..03-31", "febrero y marzo|February and March"),
        ("01-14 09:30", "0930 tomorrow|half 9 tomorrow"),
        ("01-20", "the 3rd Wed|el tercer miércoles|middle of next week"),
        ("01-22", "el viernes que viene|next Friday|a week on Friday|el viernes en ocho días"),
        ("01-27", "in 2 weeks|en un par de semanas|in a fortnight|de hoy en quince"),
        ("01-31", "fin de mes|último día del mes|EOM|the 31st"),
        ("02-20", "20 del próximo mes|the 20th of next month|20-feb|febrero veinte|20270220"),
        ("02-28", "end of next month|a final del mes que viene"),
        ("03-01", "el primer lunes de marzo|lunes 1º de marzo|the Monday before March 3|beginning of March"),
        ("03-29", "después de semana santa|Easter Monday"),
        ("2028-02-29", "29 de febrero|Feb 29"),
        ("01-18..01-24", "la próxima semana|toda la semana que viene|next week|week 3|semana del 20"),
        ("01-16..01-17", "este finde|el fin de semana|this weekend"),
        ("01-21..01-31", "a finales de mes|late January"),
        ("01-13..01-15", "hasta el viernes|de hoy al viernes|for 3 days from today|before Saturday"),
        ("01-18..01-22", "de lunes a viernes|next workweek"),
        ("02-28..03-03", "del 28 al 3 de marzo"),
        ("03-03..03-07", "del 3 al 7 de marzo|entre el 3 y el 7 de marzo|March 3-7|2027-03-03..2027-03-07"),
        ("03-03..03-04", "los días 3 y 4 de marzo|3 and 4 March"),
        ("03-22..03-28", "week 12|semana 12|2027-W12|Semana Santa"),
        ("07-01..09-30", "Q3|T3 2027|tercer trimestre|Jul-Sep"),
        ("07-26..08-01", "week 30"),
        ("12-28..2028-01-03", "del 28 de diciembre al 3 de enero|Dec 28 - Jan 3"),
        ("01-19 16:00", "el próximo martes a las 4 de la tarde|next Tue 4pm|mar 19/1 16h|a las 4 el martes"),
        ("01-13 16:45", "a las 5 menos cuarto|un cuarto para las 5|quarter to five|16.45"),
        ("01-13 12:50", "en hora y media|in 90 minutes|in 1h30m|en 1,5 horas"),
        ("01-13 17:45", "a las 5:45 esta noche"),
        ("01-14 00:00", "esta noche a las 12|a medianoche"),
        ("01-14 07:27", "tomorrow at seven twenty-seven am|mañana 07:27"),
        ("01-15 23:59", "EOD Friday|al final del viernes"),
        ("01-14 08:00..01-14 12:00", "mañana por la mañana|el jueves por la mañana|tomorrow morning"),
        ("01-22 10:00..01-22 11:30", "el viernes que viene de 10 a 11:30|Jan 22 at 10 for 90 min"),
        ("01-15 14:00..01-15 15:00", "Fri 2-3pm|el 15 de 2 a 3|viernes entre las 2 y las 3 de la tarde"),
        ("01-15 23:00..01-16 01:00", "Friday 11pm to 1am"),
        ("02-05 19:00", "el 5 a las 7"),
        ("01-21", "a week tomorrow|tomorrow week|de mañana en ocho|el jueves en ocho|tomorrow + 7 days"),
        ("01-29", "the Friday after next|Friday fortnight|del viernes en quince|el 29 del corriente"),
        ("03-02", "the eve of March 3|la víspera del 3 de marzo|on '2 March'|2027 03 02|2 de marzo de 2.027"),
        ("04-22", "on 4-22|22 04 2027|vigésimo segundo de abril"),
        ("01-14", "the day after"),
        ("01-18", "MLK day"),
        ("2025-11-10", "1 year 2 months and 3 days ago"),
        ("2028-02-01..2028-02-29", "Feb '28|febrero del 28"),
        ("2028-01-01..2028-06-30", "1H 2028"),
        ("1990-01-01..1999-12-31", "the nineties|los años noventa|the '90s|1990~1999"),
        ("03-10..03-15", "en marzo del 10 al 15"),
        ("03-03..03-04", "March 3 & 4"),
        ("02-04..02-22", "from 4 to 22 next month"),
        ("01-14 11:20", "this time tomorrow|mañana a esta hora"),
        ("01-15 16:00", "an hour before 5pm Friday|dos horas después de las 2 del viernes|el viernes tipo 4"),
        ("01-15 12:00..01-15 18:00", "Friday pm"),
        ("2031-03-03 10:00..2031-03-03 11:00", "2031-03-03 10:00-11:00|2031-03-03T10:00/2031-03-03T11:00"),
    ],
)
@pytest.mark.parametrize("language", ["es", "en"])
def test_phrases_in_either_language_are_read(expected, phrases, language):
    found = {phrase: short(read(phrase, language)) for phrase in phrases.split("|")}
    assert found == dict.fromkeys(found, expected)


@pytest.mark.parametrize(
    ("phrase", "readings"),
    [
        ("el próximo viernes", ["01-22", "01-15"]),
        ("el miércoles", ["01-13", "01-20"]),
        ("mañana a las 4", ["01-14 16:00", "01-14 04:00"]),
        ("hoy a las 9", ["01-13 21:00", "01-13 09:00"]),
        ("hoy 10:30", ["01-13 10:30", "01-13 22:30"]),
        ("dentro de quince días", ["01-28", "01-27"]),
        ("12 de enero", ["2028-01-12", "01-12"]),
        ("2031-03-03 10:00", ["2031-03-03 10:00"]),
        ("the Friday after next", ["01-29", "01-22"]),
        ("en la mañana", ["01-13 08:00..01-13 12:00"]),
    ],
)
def test_other_readings_follow_the_likeliest(phrase, readings):
    assert every(read(phrase)) == readings


def test_language_and_country_settle_the_order_of_day_and_month():
    assert every(read("3/4", "es")) == every(read("3/4", "en", country="GB")) == ["04-03", "03-04"]
    assert every(read("3/4", "en")) == ["03-04", "04-03"]
    assert every(read("13/4", "en")) == ["04-13"]


@pytest.mark.parametrize(
    ("phrase", "cause"),
    [
        ("mañana con María", "“María” is not part of a date"),
        ("Monday and Friday", "does not follow the first"),
        ("next Friday and Monday", "does not follow the first"),
        ("hoy y pasado mañana", "does not follow the first"),
        ("3 March and 4 April", "does not follow the first"),
        ("hoy y pasado", "does not fit"),
        ("31 de febrero", "no day 31"),
        ("2031-13-01", "no month 13"),
        ("13/13/2027", "is a month"),
        ("2031-03-03T25:00", "no such date or time"),
        ("mañana a las 25", "25:00 is not a time"),
        ("jueves 15 de enero", "15 January 2027 is a Friday"),
        ("jueves 3/4", "3 April 2027 is a Saturday"),  # Though 4 March is a Thursday.
        ("jueves 5 de marzo", "5 March 2027 is a Friday"),  # Though it was a Thursday last year.
        ("lunes 10", "10 February 2027 is a Wednesday"),
        ("mañana viernes", "14 January 2027 is a Thursday"),
        ("del 7 al 3 de marzo", "ends before it starts"),
        ("tomorrow 15:00-14:00", "ends before it starts"),
        ("la semana que viene a las 10", "no single day"),
        ("15:00 am", "not in that part of the day"),
        ("3pm Europe/Atlantis", "not a time zone"),
        ("in 99999 years", "outside the years"),
        ("0027-03-03T10:00", "outside the years"),
        ("1027-03-03", "outside the years"),
        ("2 weeks", "how long, but not when"),
        ("los días 3 y 7 de marzo", "does not follow the first"),
        ("día de la madre", "depends on the country"),
        ("el 10 y 12", "does not fit"),
        ("en 2-3 días", "does not fit"),
        ("March 3, 10", "does not fit"),  # An hour, or 2010.
        ("March 3 week", "does not fit"),
        ("2h", "how long, but not when"),
        ("3 hours after 11pm", "does not"),
        ("15", "does not name a day"),
        ("", "does not name a day"),
        ("mañana " * 1000, "too long"),
    ],
)
def test_a_doubtful_phrase_is_refused_with_its_cause(phrase, cause):
    with pytest.raises(RumboError, match=cause) as refusal:
        read(phrase)
    assert refusal.value.code == "not_understood"


@pytest.mark.parametrize("phrase", ["2027-03-28 02:30", "2027-03-28T02:30", "28 de marzo de 01:00 a 02:30"])
def test_a_time_that_the_clocks_skip_is_refused(phrase):
    with pytest.raises(RumboError, match="Try 03:30") as refusal:
        read(phrase)
    assert refusal.value.code == "no_such_time"


def test_a_time_that_the_clocks_repeat_has_both_readings():
    reading = read("2027-10-31 02:30")
    echoes = [describe(each, "en") for each in (reading, *reading.alternatives)]
    assert echoes == [f"Sunday 31 October 2027, 02:30 (UTC+0{hours}:00)" for hours in (2, 1)]


def test_hours_are_elapsed_and_days_follow_the_wall_clock():
    eve = datetime(2027, 3, 27, 10, tzinfo=MADRID)
    assert read("in 24 hours", now=eve).start.isoformat() == "2027-03-28T11:00:00+02:00"
    assert read("in 1 day and 2 hours", now=eve).start.isoformat() == "2027-03-28T12:00:00+02:00"
    day = read("mañana", now=eve)
    assert day.end.astimezone(UTC) - day.start.astimezone(UTC) == timedelta(hours=23)


def test_a_day_whose_midnight_is_skipped_starts_at_one():
    now = datetime(2027, 9, 1, tzinfo=ZoneInfo("America/Santiago"))
    assert read("5 de septiembre", now=now).start.isoformat() == "2027-09-05T01:00:00-03:00"


@pytest.mark.parametrize(
    ("phrase", "start"),
    [
        ("tomorrow 3pm CET", "2027-01-14T15:00:00+01:00"),
        ("July 5 3pm EST", "2027-07-05T15:00:00-04:00"),
        ("mañana a las 10 hora de Bogotá", "2027-01-14T10:00:00-05:00"),
        ("tomorrow 10:00 UTC+5:30", "2027-01-14T10:00:00+05:30"),
        ("tomorrow 9am asia/tokyo", "2027-01-14T09:00:00+09:00"),
        ("2031-03-03T10:00Z", "2031-03-03T10:00:00+00:00"),
        ("2031-03-03 10:00:00-05:00", "2031-03-03T10:00:00-05:00"),
    ],
)
def test_a_named_zone_is_kept(phrase, start):
    assert read(phrase).start.isoformat() == start


def test_an_offset_that_agrees_with_the_readers_zone_becomes_that_zone():
    assert read("2031-03-03T10:00:00+01:00").start.tzinfo is MADRID


def test_the_echo_shows_a_zone_only_when_it_is_not_the_readers():
    assert describe(read("martes a las 4 de la tarde"), "es") == "martes 19 de enero de 2027, 16:00"
    assert describe(read("Tuesday 4pm ET"), "en") == "Tuesday 19 January 2027, 16:00 (America/New_York)"


def test_working_days_skip_the_countrys_holidays():
    now = datetime(2027, 1, 5, tzinfo=MADRID)
    assert short(read("en 1 día hábil", now=now)) == "01-06"
    assert short(read("en 1 día hábil", now=now, country="ES")) == "01-07"


@pytest.mark.parametrize(
    ("phrase", "day"), [("marzo", "2026-03-01"), ("el lunes", "2027-01-11"), ("enero", "2027-01-01")]
)
def test_looking_back_finds_the_latest_that_has_begun(phrase, day):
    assert read_when(phrase, now=WEDNESDAY, language="es", past=True).start.date().isoformat() == day


def test_mar_before_a_day_is_tuesday_in_spanish_and_march_in_english():
    assert (every(read("mar 19", "es")), every(read("mar 19", "en"))) == (["01-19"], ["03-19"])
