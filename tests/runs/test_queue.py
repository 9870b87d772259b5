import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from rumbo import Rumbo, RumboError, registry
from rumbo.messages import current_language
from rumbo.models.limits import Limits
from rumbo.operations.runs.queue import health, running_queue
from rumbo.operations.runs.results import runs_of
from rumbo.runs import liveness, queue
from rumbo.runs.repository import change_if_running, change_run, run_by_id
from rumbo.runs.trace import progress_of
from tests.project.fixtures import refusal
from tests.runs.conftest import dying, harbour, settled
from tests.waiting import wait_until
from tests.workflows.research.reading import asked

TOPIC = "Dredging the harbour"
KIND = None


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr(liveness, "_SECONDS_TO_TAKE", 0)


@pytest.fixture
def only_postgres(database):
    if database == "sqlite":
        pytest.skip("needs a server")


@pytest.fixture
def start_turn(monkeypatch):
    """Starts a run in the assistant's lane, which only calls a function with its workspace."""

    def start(app, do):
        class Turn:
            def workflow(self, workspace, record):
                return lambda context, saver: (
                    do(workspace),
                    change_if_running(app.db, context.record.id, status="done"),
                )

        monkeypatch.setitem(registry.RUN_KINDS, "ask", __name__)
        monkeypatch.setattr(sys.modules[__name__], "KIND", Turn())
        limits = Limits.from_settings(app.settings)
        return runs_of(app).start(kind="ask", subject="Hi", request={}, models=None, limits=limits, unattended=False).id

    return start


def test_a_run_goes_from_upload_to_report_and_two_clicks_approve_it_once(server, model):
    run = server.research(TOPIC, docs=harbour(server))
    assert run.status == "running"
    assert settled(server, run).status == "awaiting_approval"

    with ThreadPoolExecutor() as pool:
        clicks = [pool.submit(server.approve_run, run.run, version=1) for _ in range(2)]

    assert sorted(type(click.exception()).__name__ for click in clicks)[0] == "NoneType"
    assert sum(isinstance(click.exception(), RumboError) for click in clicks) == 1
    assert {source.source for source in settled(server, run).report.sources} == {"dredging.md", "cranes.md"}
    assert len(asked(model, "Review", "Cranes")) == 1
    progress = {each.label: each.finished for each in progress_of(Rumbo().db, run.run)}
    assert progress.items() >= {"Documents": True, "Dredging": True, "Cranes": True}.items()


def test_a_run_that_never_reached_the_queue_says_so_and_goes_on_when_a_server_starts(
    database, no_grace, docs, tmp_path
):
    app = Rumbo()
    run = dying(app).research(TOPIC, docs=docs, approve=True, out=tmp_path / "report.md")
    assert (app.show_run(run.run).status, app.show_run(run.run).error.code) == ("stopped", "no_worker")
    assert (health(app).ok, health(app).waiting) == (False, 1)

    with running_queue(app):
        assert settled(app, run).status == "done"
        wait_until((tmp_path / "report.md").exists)
        assert (health(app).ok, health(app).workers, health(app).waiting) == (True, 1, 0)
        wait_until(lambda: not queue.DBOS.list_workflows())


def test_the_command_line_can_take_a_run_that_was_handed_to_a_process_that_died(database, docs, cli):
    run = dying(Rumbo()).research(TOPIC, docs=docs, approve=True)
    assert cli("runs", "resume", run.run, "--json").json["status"] == "done"


def test_a_worker_opens_no_port_ignores_dbos_variables_and_stops_when_told(tmp_path):
    script = (
        "import sys; from rumbo.cli.main import main; sys.argv[1:] = ['worker']\n"
        "def refuse(event, arguments):\n"
        "    tries_ipv6 = event == 'socket.bind' and 'urllib3' in sys._getframe(1).f_code.co_filename\n"
        "    if event in ('socket.connect', 'socket.bind', 'socket.getaddrinfo') and not tries_ipv6:\n"
        "        raise SystemExit(print(event))\n"
        "sys.addaudithook(refuse); main()"
    )
    cloud = {"DBOS__CLOUD": "true", "DBOS__CONDUCTOR_KEY": "k", "DBOS__CONDUCTOR_URL": f"ws+unix://{tmp_path}/none"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-u", "-c", script], env=os.environ | cloud, **pipes) as worker:
        first = worker.stderr.readline()
        worker.send_signal(signal.SIGTERM)
        assert worker.communicate(timeout=120) == ("", "\nInterrupted.\n")
    assert "waiting for runs" in first


def test_a_server_that_stops_leaves_its_runs_untouched_for_the_next(model, held_plans):
    app = Rumbo()
    with running_queue(app) as hand_over:
        run = app.varied(hand_over=hand_over).research(TOPIC, docs=harbour(app), approve=True)
        wait_until(lambda: asked(model, "ReportPlan"))
    held_plans.set()
    wait_until(lambda: app.show_run(run.run).status == "stopped")
    assert len(model.requests) == 1

    with running_queue(app):
        assert settled(app, run).status == "done"


def test_a_worker_that_loses_its_lock_stops_at_once_and_writes_nothing_more(only_postgres, model, held_plans):
    app = Rumbo()
    run = dying(app).research(TOPIC, docs=harbour(app), approve=True)
    with ThreadPoolExecutor() as pool:
        working = pool.submit(runs_of(app).work_on, run.run)
        wait_until(lambda: asked(model, "ReportPlan"))
        app.db.execute_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database ON database = pg_database.oid"
            " WHERE locktype = 'advisory' AND datname = current_database()"
        )
        assert working.exception(120).code == "database_unavailable"  # The model has still not answered.
    held_plans.set()

    assert app.resume_run(run.run).status == "done"
    assert len(asked(model, "Review", "Cranes")) == 1
    assert [call.outcome for call in app.trace_run(run.run).calls][:2] == ["abandoned", "ok"]


def test_a_turn_is_not_kept_behind_long_runs_and_they_need_few_connections(
    only_postgres, server, model, held_plans, start_turn
):
    upload = harbour(server)
    runs = [server.research(TOPIC, docs=upload) for _ in range(queue.RUNS_A_LANE + 1)]
    wait_until(lambda: len(asked(model, "ReportPlan")) == queue.RUNS_A_LANE)

    turn = start_turn(server, lambda workspace: None)

    wait_until(lambda: run_by_id(server.db, turn).status == "done")
    assert health(server).waiting == 1
    count = server.db.execute_sql("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
    assert count.fetchone()[0] <= 15
    for run in runs:
        server.cancel_run(run.run)


def test_a_queued_run_works_as_the_person_who_started_it_and_nobody_else_sees_their_turn(start_turn):
    app, seen = Rumbo(me="Owner"), []
    ana = app.with_settings(me="Ana", lang="es", tz="America/Lima")
    with running_queue(app) as hand_over:
        turn = start_turn(
            ana.varied(hand_over=hand_over),
            lambda theirs: seen.append((theirs.settings.me, current_language(), theirs.settings.zone.key)),
        )
        assert wait_until(lambda: seen) == [("Ana", "es", "America/Lima")]
    assert runs_of(ana).find("last").id == turn
    assert runs_of(app).newest(5) == []
    for name in ("last", turn, turn[:3]):
        refusal("unknown_run", runs_of(app).find, name)


def test_a_run_on_a_path_waits_for_the_machine_that_has_it(only_postgres, no_grace, docs, tmp_path):
    laptop, elsewhere = Rumbo(), Rumbo(home=tmp_path / "elsewhere")
    on_a_path = dying(laptop).research(TOPIC, docs=docs, approve=True)
    on_an_upload = dying(laptop).research(TOPIC, docs=harbour(laptop), approve=True)

    with running_queue(elsewhere):
        assert settled(elsewhere, on_an_upload).status == "done"
        waiting = elsewhere.show_run(on_a_path.run)
    assert waiting.status == "stopped"
    assert (laptop.settings.home / "machine").read_text() in waiting.error.message

    with running_queue(laptop):
        assert settled(laptop, on_a_path).status == "done"


def test_a_run_that_keeps_killing_its_worker_is_given_up_and_can_be_resumed(app, docs):
    run = dying(app).research(TOPIC, docs=docs, approve=True)
    change_run(app.db, run.run, lambda now: replace(now, attempts=10))
    assert runs_of(app).work_on(run.run).halt.code == "worker_lost"
    dying(app).resume_run(run.run)
    assert runs_of(app).work_on(run.run).status == "done"


def test_a_second_revision_cannot_replace_one_that_is_still_queued(app, docs):
    run = app.research(TOPIC, docs=docs, approve=True)
    dying(app).refresh_run(run.run)
    refusal("run_busy", dying(app).refresh_run, run.run)


def test_health_says_when_the_database_cannot_be_reached(tmp_path):
    state = health(Rumbo(database_url=f"postgresql://ana@/rumbo?host={tmp_path}"))
    assert (state.ok, state.database) == (False, "unavailable")


def test_a_worker_without_the_key_says_so(model, monkeypatch):
    app = Rumbo(model="anthropic:stand-in")
    run = dying(app).research(TOPIC, docs=harbour(app))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with running_queue(app):
        failed = settled(app, run)
    assert failed.status == "failed"
    assert "ANTHROPIC_API_KEY" in failed.error.message


def test_a_damaged_queue_file_can_be_deleted(app, docs, home):
    run = dying(app).research(TOPIC, docs=docs, approve=True)
    (home / "queue.db").write_bytes(b"\x07" * 5000)
    assert "delete queue.db" in refusal("queue_unavailable", running_queue(app).__enter__).message
    (home / "queue.db").unlink()
    with running_queue(app):
        assert settled(app, run).status == "done"
