import json
import random
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

from rumbo import Rumbo, RumboError
from rumbo.operations.accounts import accounts, tokens
from rumbo.operations.documents.uploads import store_upload
from rumbo.operations.runs.queue import running_queue
from rumbo.store.database import writing
from rumbo.store.table_copy import tables_of
from tests.project.fixtures import refusal
from tests.runs.conftest import harbour
from tests.standins.model_exchange import ToolCall
from tests.workflows.research.reading import asked

TOPIC = "Dredging the harbour"


def titles(app):
    return [task.title for task in app.list_tasks()]


def rows(app):
    def plain(row):
        return repr([int(value) if isinstance(value, bool) else value for value in row])

    return {
        table.name: sorted(map(plain, app.db.execute_sql(f'SELECT {table.listed} FROM "{table.name}"')))
        for table in tables_of(app.db)
        if not table.name.startswith(("checkpoint", "writes"))
    }


@pytest.fixture
def laptop(tmp_path, model):
    """Always on SQLite, with a home of its own."""
    return Rumbo(home=tmp_path / "laptop", database_url="")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "rumbo.zip"


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (entries | change(entries)).items():
            archive.writestr(name, content)


def after(statement, tmp_path):
    def change(entries):
        path = tmp_path / "edited.db"
        path.write_bytes(entries["rumbo.db"])
        with closing(sqlite3.connect(path, isolation_level=None)) as db:
            db.execute(statement)
        return {"rumbo.db": path.read_bytes()}

    return change


def test_after_a_move_and_a_move_back_a_waiting_run_and_a_conversation_go_on(database, laptop, model, file, tmp_path):
    author = model.answer

    def answer(request):
        if not request.tools:
            return author(request)
        wanted = request.messages[-1]["content"]
        if request.results or "thanks" in wanted:
            return "Very well."
        return ToolCall("task_remove", {"task": "Dredge"})

    model.answer = answer
    laptop.add_task("Dredge")
    laptop.add_account("Ana")
    run = laptop.research(TOPIC, docs=harbour(laptop))
    first = laptop.ask("The quay is called Poniente, thanks")
    turn = laptop.ask("Remove the task Dredge", conversation=first.conversation)
    assert (run.status, turn.status) == ("awaiting_approval", "awaiting_approval")
    saved = laptop.back_up(file)
    assert (saved.contents.tasks, saved.contents.awaiting_approval, saved.contents.conversations) == (1, 2, 1)

    team = Rumbo()
    assert team.restore(file).earlier_data is None
    assert rows(team) == rows(laptop)
    team.back_up(tmp_path / "back.zip")
    back = Rumbo(home=tmp_path / "back", database_url="")
    back.restore(tmp_path / "back.zip")
    assert rows(back) == rows(laptop)

    for app in (team, back):
        model.requests.clear()
        assert {source.source for source in app.approve_run(run.run).report.sources} == {"dredging.md", "cranes.md"}
        assert not asked(model, "ReportPlan")
        assert app.approve_run(turn.run).status == "done"
        assert titles(app) == []
        assert app.ask("That is all, thanks", conversation=turn.conversation).status == "done"
        assert "Poniente" in repr(model.requests[-1].messages)
        app.undo(yes=True)
        assert app.add_task("Buy cranes").applied
        assert sorted(titles(app)) == ["Buy cranes", "Dredge"]


def test_a_backup_holds_one_moment_while_others_write(database, file, tmp_path):
    app, done = Rumbo(), threading.Event()
    harbour(app)

    def keep_writing():
        while not done.wait(0.005):
            with writing(app.db):
                task = app.add_task("Dredge", force=True).task
                store_upload(app, [("note.txt", task.id.encode())])

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        taken = [app.back_up(file, yes=True).contents for _ in range(3)]
    finally:
        done.set()
        writer.join()
    assert [each.uploaded_files for each in taken] == [3 + each.tasks for each in taken]


def test_data_is_replaced_only_with_a_yes_and_can_be_brought_back(database, file, cli):
    app = Rumbo()
    app.add_task("Old")
    assert "Not in it: keys" in cli("backup", file).out
    app.add_task("New")

    assert cli("restore", file, "--json").json["error"]["code"] == "needs_confirmation"
    assert titles(app) == ["Old", "New"]
    earlier = cli("restore", file, "--yes", "--json").json["earlier_data"]
    assert titles(app) == ["Old"]
    app.restore(earlier, yes=True)
    assert titles(app) == ["Old", "New"]


def test_a_restore_that_fails_half_way_changes_nothing(database, laptop, file):
    if database == "sqlite":
        pytest.skip("only PostgreSQL refuses a NUL")
    harbour(laptop)
    laptop.db.execute_sql("UPDATE uploaded_file SET name = ?", ["a\0b"])
    laptop.back_up(file)
    app = Rumbo()
    app.add_task("Precious")
    refusal("bad_text", app.restore, file, yes=True)
    assert titles(app) == ["Precious"]


def test_nothing_is_restored_under_a_running_server(database, file):
    app = Rumbo()
    with running_queue(app):
        app.back_up(file)
        refusal("database_in_use", app.restore, file, yes=True)


def test_a_damaged_database_is_kept_and_replaced(app, home, file):
    app.add_task("Precious")
    app.back_up(file)
    app.close()
    (home / "rumbo.db").write_bytes(b"\x07" * 9000)
    refusal("needs_confirmation", Rumbo().restore, file)
    earlier = Rumbo().restore(file, yes=True).earlier_data
    assert titles(Rumbo()) == ["Precious"]
    assert (home / earlier / "rumbo.db").read_bytes() == b"\x07" * 9000


def test_foreign_and_newer_files_are_refused_untouched(app, file, tmp_path):
    app.add_task("Precious")
    app.back_up(file)
    good, before = file.read_bytes(), rows(app)
    changes = [
        ("backup_too_new", after("INSERT INTO schema_migration (name, applied) VALUES ('9999_later', 0)", tmp_path)),
        ("backup_too_new", lambda old: {"backup.json": json.dumps(json.loads(old["backup.json"]) | {"version": 2})}),
        ("backup_damaged", after("DROP TABLE run_step", tmp_path)),
        ("backup_damaged", after("DELETE FROM schema_migration", tmp_path)),
        ("backup_damaged", after("INSERT INTO run_step (run, body) VALUES ('none', '')", tmp_path)),
        ("backup_damaged", lambda old: {"rumbo.db": b""}),
        ("backup_damaged", lambda old: {"rumbo.db": old["rumbo.db"][:9000]}),
    ]
    for code, change in changes:
        file.write_bytes(good)
        rewritten(file, change)
        refusal(code, app.restore, file, yes=True)
    refusal("not_a_backup", app.restore, __file__, yes=True)
    refusal("file_unusable", app.restore, tmp_path / "missing.zip", yes=True)
    refusal("file_unusable", app.restore, tmp_path, yes=True)
    assert rows(app) == before


def test_a_cut_or_altered_backup_is_refused_or_gives_the_same_data(app, file):
    app.add_task("Precious")
    app.back_up(file)
    good, before, chance, codes = file.read_bytes(), rows(app), random.Random(1), set()
    for place in chance.sample(range(len(good)), 8) + chance.sample(range(len(good) - 140, len(good)), 8):
        for bad in (good[:place], good[:place] + bytes([good[place] ^ 0x55]) + good[place + 1 :]):
            file.write_bytes(bad)
            try:
                app.restore(file, yes=True)
            except RumboError as error:
                codes.add(error.code)
            assert rows(app) == before
    assert "backup_damaged" in codes


def test_a_backup_replaces_no_other_file_and_holds_no_key(app, home, file, model, docs):
    app.research(TOPIC, docs=docs, model="openai:stand-in", approve=True)
    refusal("file_exists", app.back_up, home / "rumbo.db", yes=True)
    app.back_up(file)
    refusal("needs_confirmation", app.back_up, file)
    assert model.environment["OPENAI_API_KEY"].encode() not in zipfile.ZipFile(file).read("rumbo.db")
    assert file.stat().st_mode & 0o077 == 0
    assert list((home / "backups").iterdir()) == []


def test_a_restore_lets_nobody_back_in_and_a_move_shuts_nobody_out(database, laptop, file):
    app = Rumbo()
    ana, luis = accounts.add_account(app, "Ana"), accounts.add_account(app, "Luis", role="owner")
    lost = accounts.add_token(app, "Luis")
    app.back_up(file)
    accounts.remove_account(app, "Ana")
    accounts.edit_account(app, "Luis", role="viewer")
    accounts.revoke_token(app, lost.id)
    newer = accounts.add_token(app, "Luis")
    session = tokens.open_session(app.db, newer.token, "")

    def roles(where):
        holders = (tokens.token_holder(where.db, each.token, "") for each in (ana, lost, luis, newer))
        return [each and each.role for each in holders]

    app.restore(file, yes=True)
    laptop.restore(file)

    assert roles(app) == [None, None, "viewer", "viewer"]
    assert tokens.session_holder(app.db, session).name == "Luis"
    assert roles(laptop) == ["member", "owner", "owner", None]
