from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from rumbo.runs.locks import holding
from rumbo.runs.repository import change_run
from tests.runs.conftest import harbour


def test_a_run_that_lost_its_process_is_listed_as_stopped_and_leaves_no_lock_file(app, home):
    run = app.research("Dredging the harbour", docs=harbour(app)).run
    change_run(app.db, run, lambda now: replace(now, status="running"))

    assert [each.run for each in app.list_runs(status="stopped")] == [run]
    assert app.list_runs(status="running") == []
    assert app.show_run("Último").run == run
    assert not list((home / "locks").glob("run-*"))


def test_a_lock_whose_file_comes_and_goes_has_one_holder_at_a_time(app, home):
    app.settings.folder()

    def take_turns(_):
        for _ in range(50):
            with holding(app.settings, "shared", patience=300):
                (home / "inside").mkdir()
                (home / "inside").rmdir()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(take_turns, range(6))) == [None] * 6
