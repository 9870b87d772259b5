import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rumbo import Rumbo
from rumbo.store import database as store
from tests.project.fixtures import Team, refusal


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    """Stands for a later version of Rumbo, with one more migration."""

    def add(*statements):
        folder = shutil.copytree(store.MIGRATIONS, tmp_path / "migrations")
        body = "".join(f"    db.execute_sql({statement!r})\n" for statement in statements)
        (folder / "0999_later.py").write_text(f"def up(migrator, db):\n{body}")
        monkeypatch.setattr(store, "MIGRATIONS", folder)

    return add


def test_the_data_is_backed_up_before_a_migration(database, home, add_migration):
    Team().add_task("Precious")
    assert not (home / "backups").exists()
    add_migration("DELETE FROM project_record")
    later = Team()
    assert later.list_tasks() == []
    if database == "sqlite":
        rows = sqlite3.connect(home / "backups/before-0999_later.db").execute("SELECT body FROM project_record")
    else:
        rows = later.app.db.execute_sql("SELECT body FROM rumbo_before_0999_later.project_record")
    assert "Precious" in rows.fetchone()[0]


def test_a_migration_that_fails_changes_nothing(database, add_migration):
    earlier = Team()
    earlier.add_task("Precious")
    add_migration("DELETE FROM project_record", "SELECT * FROM missing")
    with pytest.raises(Exception, match="missing"):
        Team().list_tasks()
    assert len(earlier.list_tasks()) == 1


def test_a_newer_database_is_refused_untouched(database, home, add_migration, monkeypatch):
    today = store.MIGRATIONS
    add_migration("SELECT 1")
    newer = Team()
    newer.add_task("From the future")
    before = newer.records()
    newer.app.db.close()
    files = {path: path.read_bytes() for path in home.glob("rumbo.db")}
    monkeypatch.setattr(store, "MIGRATIONS", today)
    refusal("database_too_new", Team().add_task, "From the past")
    assert files == {path: path.read_bytes() for path in home.glob("rumbo.db")}
    assert newer.records() == before


def test_a_locked_database_is_reported_and_can_still_be_read(database, monkeypatch):
    monkeypatch.setattr(store, "_PATIENCE_SECONDS", 0.05)
    holder, waiting = Rumbo(), Team()
    waiting.add_task("A")
    with store.writing(holder.db):
        refusal("database_busy", waiting.add_task, "B")
        assert len(waiting.list_tasks()) == 1
    assert waiting.add_task("B").applied


def test_a_full_disk_is_reported_and_loses_nothing():
    team = Team()
    team.add_task("A")
    team.app.db.pragma("max_page_count", team.app.db.pragma("page_count"))
    refusal("disk_full", team.add_task, "B", description="x" * 90_000)
    assert [task.title for task in team.list_tasks()] == ["A"]


@pytest.mark.parametrize("spared", [0, 4096])
def test_a_damaged_file_is_reported_and_left_alone(home, spared):
    team = Team()
    team.add_task("A")
    team.app.db.close()
    data = (home / "rumbo.db").read_bytes()
    damaged = data[:spared] + b"\x07" * (len(data) - spared)
    (home / "rumbo.db").write_bytes(damaged)
    refusal("database_damaged", Team().add_task, "B")
    assert (home / "rumbo.db").read_bytes() == damaged


def test_text_that_cannot_be_stored_is_a_clear_error(database):
    db = Rumbo().db
    for text in ("\udcff", "a\0b") if database == "postgresql" else ("\udcff",):
        refusal("bad_text", db.execute_sql, f"SELECT {db.param}", [text])


def test_a_lost_connection_fails_only_the_transaction_that_was_using_it(database):
    if database == "sqlite":
        pytest.skip("only a server can go away")
    team = Team()
    team.add_task("A")
    db = team.app.db

    def lose_connection():
        (process,) = db.execute_sql("SELECT pg_backend_pid()").fetchone()
        Rumbo().db.execute_sql("SELECT pg_terminate_backend(%s, 5000)", [process])

    def lose_it_while_writing():
        with store.writing(db):
            team.add_task("B")
            lose_connection()

    refusal("database_unavailable", lose_it_while_writing)
    lose_connection()
    assert team.add_task("C").applied
    assert [task.title for task in team.list_tasks()] == ["A", "C"]


@pytest.mark.parametrize("password", ["s3cret", "x@s3cret", "s3cret/x", "s3cret%zz", "s3cret?x", "[s3cret", "s3cret#"])
def test_a_password_is_never_printed(password, cli, monkeypatch, tmp_path):
    pytest.importorskip("psycopg")
    monkeypatch.setenv("RUMBO_DATABASE_URL", f"postgresql://ana:{password}@/rumbo?host={tmp_path}")
    outcome = cli("task", "list")
    assert outcome.status == 1
    assert "s3cret" not in outcome.out + outcome.err


def test_a_task_command_on_sqlite_loads_no_heavy_library():
    script = (
        "import atexit, sys; from rumbo.cli.main import main; sys.argv[1:] = ['task', 'add', 'A', '--days', '2'];"
        "heavy = ['psycopg', 'rich', 'holidays', 'rapidfuzz', 'dateutil', 'pydantic'];"
        "atexit.register(lambda: print([name for name in heavy if sys.modules.get(name)])); main()"
    )
    Team().list_tasks()  # Migrations may load what they like.
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")


def test_a_thread_that_ends_leaves_no_connection_open(app):
    with ThreadPoolExecutor(1) as thread:
        connection = thread.submit(app.db.connection).result()
        assert thread.submit(lambda: connection.execute("SELECT 1").fetchone()).result() == (1,)
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        connection.execute("SELECT 1")
