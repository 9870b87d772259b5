"""Writes runs.sql.gz: research runs in each state, as release 5b79ca9 leaves them. Each is known by its topic.

Run it from a checkout of that release, with that checkout and its `src` on PYTHONPATH.
"""

import gzip
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from rumbo import Rumbo
from rumbo.operations.documents.uploads import store_upload
from tests.standins.model_server import ModelServer
from tests.standins.scripted_author import ScriptedAuthor, section
from tests.workflows.research.conftest import HARBOUR

# The process dies as its second section begins.
KILLED = """
import os, signal, sys
from rumbo import Rumbo
from rumbo.runs.context import RunContext
begin = RunContext.begin
def dying(self, strand, label, *more):
    begin(self, strand, label, *more)
    if label == "Cranes":
        os.kill(os.getpid(), signal.SIGKILL)
RunContext.begin = dying
Rumbo().approve_run(sys.argv[1])
"""


def write_runs(app, author):
    docs = [store_upload(app, [(name, text.encode()) for name, text in HARBOUR.items()])]
    for model in ("none", "openai:stand-in"):
        more = {"outline": ["Dredging", "Cranes"]} if model == "none" else {}

        def start(state, model=model, more=more):
            return app.research(f"Harbour dredging and cranes, {state}", docs=docs, model=model, lang="en", **more).run

        start("waiting")
        subprocess.run([sys.executable, "-c", KILLED, start("killed")], check=False)
        app.approve_run(start("stopped"), **({"max_seconds": 1e-6} if model == "none" else {"max_calls": 4}))
        app.approve_run(start("finished"))
        run = app.approve_run(start("revising"))
        author.on("Revision")(lambda _: {"rewrite": [], "remove": [], "add": [section("Terns", "terns nest")]})
        limit = {"max_seconds": 1e-6} if model == "none" else {"max_calls": run.usage.calls + 2}
        app.revise_run(run.run, "add terns", **limit)
    for each in app.list_runs():
        print(each.topic, each.status)


def main():
    author = ScriptedAuthor([section("Dredging", "dredging cost"), section("Cranes", "electric cranes")])
    with tempfile.TemporaryDirectory() as home, ModelServer(author) as model:
        os.environ |= model.environment | {"RUMBO_HOME": home, "RUMBO_CONCURRENCY": "1", "RUMBO_ME": "Ana"}
        write_runs(Rumbo(), author)
        with closing(sqlite3.connect(Path(home, "rumbo.db"))) as db:
            dump = "\n".join(db.iterdump())
    Path(__file__).with_name("runs.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))


if __name__ == "__main__":
    main()
