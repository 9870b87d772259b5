"""Wrote `rumbo.sql`. Run it with release 5b79ca9 first on the path: `python -m tests.store.released.write FOLDER`."""

import os
import sqlite3
import sys
from pathlib import Path
from socket import gethostname

from rumbo import Rumbo
from tests.standins.calendar_server import StandIn
from tests.standins.model_server import ModelServer, Reply
from tests.web.diaries import diary_of
from tests.web.live import serving


def keep_things(client, mark):
    """A conversation, a memory, an upload and a task, each with the mark in it."""
    assert client.call("ask", request=f"Chat of {mark}").is_success
    assert client.call("memory add", text=f"Memory of {mark}").is_success
    client.upload({f"Upload of {mark}.md": mark.encode()})
    assert client.call("task add", title=f"Task of {mark}").is_success


def fill(home, feed):
    with serving(Rumbo(home=home, model="openai:stand-in", fetch_allow=feed.url, tz="Europe/Madrid")) as server:
        owner = server.client()
        keep_things(owner, "nameless")
        assert owner.call("settings edit", me="Ana").is_success
        keep_things(owner, "boss")
        for name, mark in (("Ana López", "lopez"), ("Luis", "luis"), ("Eva", "eva")):
            member = server.client(name)
            keep_things(member, mark)
            assert member.call("me connect", kind="url", address=f"{feed.url}/{mark}", name=mark).is_success
            assert member.call("sync").json()["applied"]
        assert owner.call("person edit", person="Eva", name="Evita").is_success
        assert owner.call("account remove", name="Luis").is_success
    maria = Rumbo(home=home, me="María", model="openai:stand-in", tz="Europe/Madrid")
    maria.add_person("María García")
    maria.connect_calendar("url", f"{feed.url}/maria", name="maria")
    maria.sync()
    maria.add_event("Huddle", when="2031-04-07 10:00", repeat="FREQ=WEEKLY;COUNT=4")
    maria.edit_event("Huddle", on="2031-04-21", when="11:00", scope="following")
    maria.ask("Chat of maria")
    maria.add_memory("Memory of maria")
    maria.close()


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with ModelServer(lambda request: Reply("Hello there.")) as model, StandIn(diary_of) as calendars:
        os.environ.update(model.environment)
        os.chdir("/usr")  # A turn records where it was asked.
        fill(folder, calendars)
    if "RUMBO_DATABASE_URL" not in os.environ:
        with sqlite3.connect(folder / "rumbo.db") as db:
            db.execute("UPDATE model_call SET request = '{}'")  # Prompts are most of its size.
            Path(__file__).with_name("rumbo.sql").write_text(
                "\n".join(db.iterdump()).replace(gethostname(), "host") + "\n"
            )
