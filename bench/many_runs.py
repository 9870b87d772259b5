"""Hundreds of runs for the pages to be timed on, made with the scripted model."""

import os
from dataclasses import replace
from datetime import UTC, datetime
from secrets import token_hex
from unittest.mock import patch

from rumbo import Rumbo
from rumbo.models.ledger import CallRow
from rumbo.operations.documents.uploads import store_upload
from rumbo.runs.repository import ID_BYTES, add_run, run_by_id
from tests.standins.model_server import ModelServer, ToolCall
from tests.standins.scripted_office import ScriptedOffice

RUNS, ROWS, COLUMNS, SECTIONS, TURNS = 500, 2000, 8, 30, 10


def add_runs():
    """Adds them to RUMBO_HOME, and gives their pages. All but a few are copies of one run's record and calls."""
    model = ScriptedOffice([])
    with ModelServer(model) as server, patch.dict(os.environ, server.environment | {"RUMBO_MODEL": "openai:stand-in"}):
        app = Rumbo()
        waiting, report = long_report(app, approve=False), long_report(app, approve=True)
        source = app.ask("Hello").run
        for _ in range(RUNS):
            record = replace(run_by_id(app.db, report), id=token_hex(ID_BYTES), created=datetime.now(UTC).isoformat())
            add_run(app.db, record)
            copy_calls(app, source, record.id, 20)
        table = large_table(app)
        copy_calls(app, source, table, ROWS)
        for number in range(TURNS):
            model.replies = [ToolCall("task_add", {"title": f"Errand {token_hex(8)}"}), "I added it."]
            turn = app.ask(f"Add errand {number}", again=bool(number))
    return [
        *(f"/runs/{run}" for run in (waiting, report, table)),
        *(f"/runs/{table}{tail}" for tail in ("?page=40", "?find=item+1999", "/trace?page=40")),
        f"/runs/{waiting}/price?parts=researched+drawn",
        "/runs?page=15",
        "/runs?status=failed",
        f"/assistant/turns?conversation={turn.conversation}",
    ]


def long_report(app, approve):
    titles = [f"Berth {token_hex(3)}" for _ in range(SECTIONS)]
    lines = "At {} the crew of ship {} unloaded {} crates of {} before the tide turned."
    texts = (" ".join(lines.format(title, token_hex(3), n, token_hex(4)) for n in range(2, 30)) for title in titles)
    files = [(f"{title}.md", f"# {title}\n\n{text}".encode()) for title, text in zip(titles, texts, strict=True)]
    run = app.research(
        "Crates unloaded", docs=[store_upload(app, files)], outline=titles, model="none", approve=approve
    )
    assert run.ok, run.error
    return run.run


def large_table(app):
    names = [f"Field{chr(97 + n)}" for n in range(COLUMNS)]
    rows = [names, *([f"The {name} of item {n} is in order" for name in names] for n in range(ROWS))]
    upload = store_upload(app, [("items.csv", "\n".join(map(",".join, rows)).encode())])
    return app.batch("List the items", docs=[upload], columns=names, model="none", approve=True).run


def copy_calls(app, source, run, count):
    call = CallRow.select().where(CallRow.run == source).order_by(CallRow.id.desc()).dicts().first(app.db)
    del call["id"]
    for _ in range(count // 20):
        CallRow.insert_many([call | {"run": run}] * 20).execute(app.db)
