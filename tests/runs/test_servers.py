import signal
import threading

from rumbo import Rumbo
from tests.runs.conftest import harbour
from tests.standins.model_server import Reply
from tests.waiting import wait_until
from tests.web.live import client_of, served, serving


def test_a_killed_server_loses_nothing_and_its_streamed_text_can_be_read_elsewhere(
    database, model, held_plans, home, tmp_path
):
    author, release, app = model.answer, threading.Event(), Rumbo()
    words = "The tide is high today, and the tide will be low tomorrow."
    model.answer = lambda request: Reply(words, midway=lambda: release.wait(600)) if request.tools else author(request)
    with served(signal.SIGKILL) as listening, client_of(listening["url"], listening["token"]) as first:
        body = {"topic": "Dredging the harbour", "docs": [harbour(app)], "approve": True}
        run = first.post("/api/research", json=body).json()["run"]
        turn = first.post("/api/ask", json={"request": "How is the tide?"}).json()["run"]
        wait_until(lambda: asked_for_a_plan(model))
        assert words.startswith(wait_until(lambda: app.show_run(turn).answer).strip())
        assert first.get("/health").json().items() >= {"workers": 1, "working": 2}.items()
    wait_until(lambda: app.show_run(run).status == "stopped")
    held_plans.set()
    release.set()

    with serving(Rumbo(home=home if database == "sqlite" else tmp_path / "another"), queued=True) as second:
        assert second.client().settled(run)["report"]["sections"]
        assert second.client().settled(turn)["answer"] == words


def asked_for_a_plan(model):
    return any(request.schema and request.schema["title"] == "ReportPlan" for request in model.requests)
