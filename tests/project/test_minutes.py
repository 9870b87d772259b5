"""Minutes become one previewed change set. The model is scripted, so these test what code reads and refuses."""

import re
from datetime import date
from unittest.mock import Mock

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumbo import RumboError
from rumbo.cli.screen import Screen
from rumbo.language.dates import read_when
from tests.project.fixtures import clock
from tests.project.minutes import NOTES, reader, says

__all__ = ["clock", "reader"]


@pytest.fixture
def works(reader, app, clock):
    """On Wednesday 12 March, two days after the meeting."""
    clock("2031-03-12T10:00+01:00")
    for name in ("Luis Peña", "Ana Soto", "Ana Ferrer"):
        app.add_person(name)
    app.add_task("Wiring", assignee="Luis", days=10, start="2031-03-03", started="2031-03-03", project="Shop")
    app.add_task("Paint", assignee="Ana Soto", days=4, after="Wiring", project="Shop")
    app.add_task("Lease", days=1, start="2031-03-03", project="Shop")
    return app


@pytest.fixture
def notes(tmp_path):
    def written(text=NOTES, name="notes.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return written


def preview(app, file, **options):
    with pytest.raises(RumboError) as raised:
        app.minutes(file, **options)
    assert raised.value.code == "needs_confirmation", raised.value
    return raised.value.result


def task(app, title):
    return app.show_task(title).task


def questions(warnings):
    return [each.message for each in warnings if each.code == "unclear"]


def state(app):
    return app.list_tasks(all=True), app.list_people(), app.list_closed_days()


def test_dates_are_read_as_on_the_meetings_day_and_one_undo_takes_all_back(works, reader, notes):
    reader.changes = [
        says("lease", "finished", "t-3", "Friday"),
        says("wiring", "left", "t-1", "three more days"),
        says("sign,", "owner", "n1", "Luis"),
        says("sign,", "due", "n1", "tomorrow"),
        says("sign,", "new", "n1", "Order the sign"),
        says("off", "away", "Luis", "17 to 19 March"),
    ]
    before = state(works)

    shown = preview(works, notes())

    assert state(works) == before
    quotes = {each.name: each.quotes for each in shown["changes"] if each.requested}
    assert quotes["Wiring"] == ["The wiring needs three more days."]
    assert sorted(quotes) == ["Lease", "Luis Peña", "Order the sign", "Wiring"]
    works.confirm(shown["id"])
    sign, wiring = task(works, "Order the sign"), task(works, "Wiring")
    assert (sign.assignees, sign.due, sign.project) == (["Luis Peña"], date(2031, 3, 11), "Shop")
    assert (wiring.remaining, wiring.reported) == (3, date(2031, 3, 10))
    assert task(works, "Lease").actual_finish == date(2031, 3, 7)
    assert [(off.start.day, off.end.day) for off in works.list_people()[0].time_off] == [(17, 20)]
    assert [each.code for each in works.minutes(notes()).warnings] == ["nothing_to_do"]
    works.undo(yes=True)
    assert state(works) == before


@pytest.mark.parametrize(
    ("statement", "question"),
    [
        (says("paint", "owner", "t-1", "Ana"), "Which Ana: Ana Soto, Ana Ferrer?"),
        (says("paint", "owner", "t-1", "Ana Ferrer"), "Which Ana"),
        (says("paint", "owner", "t-1", "Pedro"), "Who is meant?"),
        (says("paint", "owner", "t-1", "Fermín"), "Who is “Fermín”?"),
        (says("paint", "owner", "t-1", "Ana (Ana Soto)"), "Which Ana"),
        (says("sign,", "owner", "t-3", "Luis (Ana Soto)"), "Who is “Luis”?"),
        (says("sign,", "started", "t-3", "tomorrow"), "after the day of this text"),
        (says("wiring", "percent", "t-1", "three days"), "How much"),
        (says("wiring", "left", "t-1", "nine days"), "The line does not say “nine days”"),
        (says("wiring", "due", "t-1", "2031-04-01"), "The line does not say"),
        (says("wiring", "left", "t-1", "needs"), "How many days"),
        (says("wiring", "left", "t-99", "three days"), "Which task"),
        (says("wiring", "after", "t-1", "t-2"), "Wiring → "),
        (says("wiring", "shorter", "t-3", "three days"), "must be between"),
        (says("wiring", "delayed", "t-1", "three days"), "already begun"),
        (says("off", "away", "Luis", "from 17 March"), "Until which day?"),
        (says("nowhere", "cancelled", "t-1"), "No line says so."),
    ],
)
def test_what_code_cannot_confirm_is_asked_and_the_rest_stands(works, reader, notes, statement, question):
    reader.changes = [statement, says("lease", "blocked", "t-2")]

    shown = preview(works, notes())

    assert [each.name for each in shown["changes"] if each.requested] == ["Paint"]
    assert [question in each for each in questions(shown["warnings"])] == [True]


def test_each_date_is_checked_once_and_two_days_off_are_one_stretch(works, reader, notes, monkeypatch):
    reader.written, reader.changes = ("Yard", "2031-03-10"), [says("off", "away", "Luis", "tomorrow and Wednesday")]
    read = Mock(wraps=read_when)
    monkeypatch.setattr("rumbo.workflows.minutes.read_when", read)

    works.with_settings(country="GB").minutes(
        notes("Yard, 2031-03-10\n\nLuis is off tomorrow and Wednesday."), yes=True
    )

    checks = [(each.args[0], each.kwargs["country"]) for each in read.call_args_list]
    assert len(checks) == len(set(checks)) > 1
    (off,) = (off for person in works.list_people() for off in person.time_off)
    assert (off.start.day, off.end.day) == (11, 13)


def test_old_minutes_do_not_replace_a_later_update(works, reader, notes):
    works.edit_task("Wiring", remaining=8, yes=True)
    reader.changes = [says("wiring", "left", "t-1", "three more days")]

    outcome = works.minutes(notes(), yes=True)

    assert (outcome.applied, task(works, "Wiring").remaining) == (False, 8)
    assert "later update" in questions(outcome.warnings)[0]


def test_two_days_more_are_added_once_however_often_they_are_read(works, reader, notes):
    reader.changes = [says("wiring", "longer", "t-2", "three more days")]
    entry = works.minutes(notes(), yes=True).id

    assert entry in questions(works.minutes(notes(), yes=True).warnings)[0]
    assert task(works, "Paint").days == 7
    works.undo(yes=True)
    assert works.minutes(notes(), yes=True).applied


def test_each_message_of_a_chat_is_read_as_on_its_own_day(works, reader, notes):
    chat = "07/03/2031, 18:41 - Luis: the lease is signed\n07/03/2031, 18:42 - Luis: wiring is due tomorrow\n"
    reader.written = ("11/03", "11/03/2031")
    reader.changes = [
        says("lease", "finished", "t-3"),
        says("wiring", "due", "t-1", "tomorrow"),
        says("paint", "due", "t-2", "tomorrow"),
    ]

    works.minutes(notes(f"{chat}11/03/2031, 09:00 - Luis: paint is due tomorrow", "chat.txt"), yes=True)

    days = task(works, "Lease").actual_finish, task(works, "Wiring").due, task(works, "Paint").due
    assert days == (date(2031, 3, 7), date(2031, 3, 8), date(2031, 3, 12))


def test_a_finish_is_its_weeks_last_working_day_or_corrects_the_record_and_is_not_cancelled(works, reader, notes):
    reader.changes = [says("lease", "finished", "t-3", "last week")]
    works.minutes(notes(NOTES.replace("on Friday", "last week")), yes=True)
    assert task(works, "Lease").actual_finish == date(2031, 3, 7)

    reader.changes = [says("lease", "finished", "t-3", "Thursday"), says("paint", "cancelled", "t-3")]
    outcome = works.minutes(notes(NOTES.replace("Friday", "Thursday")), yes=True)

    assert task(works, "Lease").actual_finish == date(2031, 3, 6)
    assert "already done" in questions(outcome.warnings)[0]


def test_a_text_with_no_date_says_so_and_takes_one(works, reader, notes):
    reader.written, reader.changes = None, [says("sign,", "due", "t-2", "tomorrow")]

    assert "undated" in [each.code for each in preview(works, notes())["warnings"]]
    works.minutes(notes(), on="3 March", yes=True)

    assert task(works, "Paint").due == date(2031, 3, 4)


def test_a_spanish_mail_is_read_day_first_whatever_the_readers_language(works, reader, notes):
    mail = "From: Luis\nDate: Tue, 11 Mar 2031 09:00:00 +0100\nSubject: obra\n\nEl cableado va por la mitad. "
    mail += "La pintura tiene que estar para el 4/5. La tienda cierra el 10 de abril. Estuve de baja el jueves.\n"
    reader.written = ("Date", "2031-03-11")
    reader.changes = [
        says("cableado", "percent", "t-1", "la mitad"),
        says("pintura", "due", "t-2", "el 4/5"),
        says("cierra", "away", "everyone", "10 de abril"),
        says("baja", "was_away", "Luis", "el jueves"),
    ]

    works.minutes(notes(mail, "obra.eml"), yes=True)

    assert (task(works, "Wiring").percent, task(works, "Paint").due) == (50, date(2031, 5, 4))
    assert [each.start.date() for each in works.list_closed_days()] == [date(2031, 4, 10)]
    assert [off.start.date() for off in works.list_people()[0].time_off] == [date(2031, 3, 6)]


def test_the_terminal_asks_its_questions_and_then_shows_each_line(works, reader, notes, cli, monkeypatch):
    reader.changes = [says("paint", "owner", "t-2", "Ana Ferrer")]
    typed = ["Ferrer", "y"]
    monkeypatch.setattr(Screen, "can_ask", True)
    monkeypatch.setattr(click, "prompt", lambda *_, **__: typed.pop(0))
    reader.changes.append(says("lease", "finished", "t-3"))

    printed = cli("minutes", notes())

    assert "“The lease was signed on Friday.”" in printed.out
    assert (task(works, "Paint").assignees, works.list_previews()) == (["Ana Ferrer"], [])


def test_among_thousands_of_tasks_the_model_is_shown_those_that_the_text_names(works, reader, notes):
    rows = "".join(f"Inspect unit {number},1\n" for number in range(1500))
    works.import_file(notes(f"Title,Days\n{rows}Order the neon sign,2\n", "tasks.csv"))

    works.minutes(notes())

    listed = re.findall(r"^t-\d+ (.+) \(", reader.prompt, re.MULTILINE)
    assert (len(listed), {"Wiring", "Order the neon sign"} <= set(listed)) == (500, True)


def test_no_model_and_a_huge_file_are_refused_before_anything_is_spent(works, reader, notes):
    for options, code in (({"model": "none"}, "no_model"), ({}, "too_long")):
        with pytest.raises(RumboError) as raised:
            works.minutes(notes("Nothing was said.\n\n" * 20_000), **options)
        assert (raised.value.code, reader.prompt) == (code, "")


KINDS = "new reopened unblocked owner helper leaves after not_after length longer shorter starts delayed due started "
KINDS += "percent left expected blocked finished cancelled not_away was_away away"
VALUES = ["", "t-1", "t-2", "n1", "Luis", "Ana", "Friday", "three days", "17 to 19 March", "tomorrow", "three"]
STATEMENTS = st.builds(
    says,
    st.sampled_from(["lease", "wiring", "sign,", "off", "paint"]),
    st.sampled_from(KINDS.split()),
    st.sampled_from(["t-1", "t-2", "t-3", "j-1", "n1", "Luis", "everyone", ""]),
    st.sampled_from(VALUES),
)


@settings(max_examples=30)
@given(st.lists(STATEMENTS, min_size=4, max_size=25))
def test_whatever_the_model_says_nothing_is_saved_and_each_change_quotes_the_text(works, reader, notes, statements):
    reader.changes, before = statements, state(works)
    try:
        changes = works.minutes(notes()).changes
    except RumboError as error:
        assert error.code == "needs_confirmation"  # noqa: PT017
        changes = error.result["changes"]

    assert state(works) == before
    assert all(each.quotes and all(quote in NOTES for quote in each.quotes) for each in changes if each.requested)


@pytest.mark.parametrize("stamp", ["[10/03/2031, 9:1{}]", "10/3/31, 9:1{} -"])
def test_a_chats_message_is_quoted_by_itself(works, reader, notes, stamp):
    said = [
        "Luis: the lease is signed and the keys are with me now",
        "Ana: good, and I am still waiting for the wiring",
    ]
    lines = [f"{stamp.format(number)} {text}" for number, text in enumerate(said)]
    reader.written, reader.changes = None, [says("lease", "finished", "t-3")]

    assert preview(works, notes("\n".join(lines), "chat.txt"))["changes"][0].quotes == lines[:1]


def test_a_date_with_two_readings_is_asked_about(works, reader, notes):
    reader.changes = [says("paint", "due", "t-2", "next Friday")]

    shown = preview(works, notes(NOTES.replace("will paint", "will paint by next Friday")))

    assert all(day in questions(shown["warnings"])[0] for day in ("14 March", "21 March"))


def test_a_nickname_is_shown_and_a_day_counted_from_another_needs_it(works, reader, notes):
    text = "Reunión del 11 de marzo de 2031\n\nLucho pinta. El cableado va por la cuarta parte.\n\n"
    text += "El contrato se firmó ayer lunes. La pintura empieza a la semana siguiente."
    reader.written = ("Reunión", "11 de marzo de 2031")
    reader.changes = [
        says("Lucho", "owner", "t-2", "Lucho (Luis Peña)"),
        says("cableado", "percent", "t-1", "la cuarta parte"),
        says("contrato", "finished", "t-3", "ayer lunes"),
        says("empieza", "starts", "t-2", "la semana siguiente"),
    ]

    warnings = works.minutes(notes(text), yes=True).warnings

    assert (task(works, "Paint").assignees, task(works, "Wiring").percent) == (["Luis Peña"], 25)
    assert task(works, "Lease").actual_finish == date(2031, 3, 10)
    assert "Names taken as: Lucho → Luis Peña." in [each.message for each in warnings]
    assert ["from which day?" in each for each in questions(warnings)] == [True]


@pytest.mark.parametrize(
    ("country", "written"), [("US", "Fri 7/3/31"), ("ES", "fri 3/7"), ("ES", "3/7"), ("ES", "7/3")]
)
def test_the_minutes_own_date_shows_how_they_write_dates(works, reader, notes, country, written):
    due = "4/2" if "3/7" in written else "2/4"
    reader.written = ("Yard", written)
    reader.changes = [says("lease", "finished", "t-3", "yesterday"), says("paint", "due", "t-2", due)]
    text = f"Yard meeting, {written}\n\nThe lease was signed yesterday.\n\nWe paint by {due}."

    works.with_settings(country=country).minutes(notes(text), yes=True)

    assert (task(works, "Lease").actual_finish, task(works, "Paint").due) == (date(2031, 3, 6), date(2031, 4, 2))


@pytest.mark.parametrize("name", ["Mr. Peña", "el Ing. Peña", "L. Peña", "don Luis"])
def test_a_title_or_an_initial_goes_with_a_name(works, reader, notes, name):
    reader.changes = [says("paint", "owner", "t-2", name)]

    works.minutes(notes(f"# Meeting of 10 March 2031\n\n| Who | What |\n|---|---|\n| {name} | paint |"), yes=True)

    assert task(works, "Paint").assignees == ["Luis Peña"]
