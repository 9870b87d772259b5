from datetime import date

import pytest

from rumbo import Rumbo
from tests.web.live import serving


@pytest.fixture(autouse=True)
def no_country_set(home, monkeypatch):
    monkeypatch.delenv("RUMBO_COUNTRY")


@pytest.mark.parametrize(
    ("tz", "locale", "country"),
    [
        ("Europe/Madrid", "en_US.UTF-8", "ES"),
        ("Asia/Calcutta", "C", "IN"),
        ("US/Eastern", "C", "US"),
        ("UTC", "es_MX.UTF-8", "MX"),
        ("UTC", "C.UTF-8", None),
    ],
)
def test_the_country_is_the_zones_or_else_the_locales(monkeypatch, tz, locale, country):
    monkeypatch.setenv("LC_ALL", locale)
    assert Rumbo(tz=tz).settings.country == country


def test_london_puts_the_day_first_and_says_why(cli, monkeypatch):
    monkeypatch.setenv("RUMBO_TZ", "Europe/London")
    assert cli("when", "3/4/2031", "--json").json["start"].startswith("2031-04-03")
    assert "GB, taken from Europe/London" in cli("doctor").out


def test_madrid_rests_at_christmas_unless_told_otherwise_and_saved_dates_stay():
    Rumbo(country="none").add_task("Saved", start="2031-12-25", days=1)
    app = Rumbo()
    app.add_task("New", start="2031-12-25", days=1)
    app.edit_task("Saved", priority=1)
    starts = {task.title: task.start for task in app.list_tasks()}
    assert starts == {"Saved": date(2031, 12, 25), "New": date(2031, 12, 26)}


@pytest.mark.parametrize(("country", "due"), [(None, "2031-03-04"), ("ES", "2031-04-03")])
def test_a_member_abroad_types_dates_in_their_own_order_unless_a_country_is_set(country, due):
    with serving(Rumbo(country=country)) as server:
        joan = server.client("Joan", tz="America/New_York")
        assert joan.call("task add", title="Pay", due="3/4/2031").json()["task"]["due"] == due
        assert joan.call("when", phrase="3/4/2031").json()["start"].startswith(due)
