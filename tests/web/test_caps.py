from datetime import UTC, datetime, timedelta

import pytest

from rumbo.store.account_tables import ChargeRow
from tests.standins.model_server import Reply
from tests.web.harbour import DOCUMENTS, model, start_research  # noqa: F401

pytestmark = pytest.mark.usefixtures("model")


def spent(client):
    return client.call("me show").json()["account"]


@pytest.fixture
def priced(model, monkeypatch):  # noqa: F811
    monkeypatch.setenv("RUMBO_MODEL", "openai:gpt-4o")


def test_concurrent_runs_at_an_unknown_price_share_one_cap(database, model, queued_server):  # noqa: F811
    ana = queued_server.client("Ana", monthly_tokens=16_000)

    runs = [start_research(ana, approve=True, max_tokens=10**9) for _ in range(8)]

    ended = [ana.settled(run) for run in runs]
    stopped = [each for each in ended if each["status"] == "stopped"]
    assert 0 < model.input_tokens + model.output_tokens == spent(ana)["spent_tokens"] <= 16_000
    assert "Ana's monthly cap of 16000 tokens" in stopped[0]["error"]["message"]
    assert {each["status"] for each in ended} <= {"done", "stopped"}


def test_a_run_stopped_by_the_cap_goes_on_only_when_an_owner_raises_it(priced, model, server, client):  # noqa: F811
    ana = server.client("Ana", monthly_usd=0.001)
    run = start_research(ana, approve=True)

    assert ana.call("runs resume", run=run, max_usd=100).json()["status"] == "stopped"
    assert not model.requests
    client.call("account edit", name="Ana", monthly_usd=1)
    done = ana.call("runs resume", run=run).json()
    assert done["status"] == "done"
    assert spent(ana)["spent_usd"] == pytest.approx(done["usage"]["usd"])
    assert spent(client)["spent_usd"] == 0


def test_turns_and_single_commands_count_and_removing_them_gives_nothing_back(model, server, client):  # noqa: F811
    model.answer = lambda request: Reply("Hello.")
    ana = server.client("Ana")
    turn = ana.call("ask", request="Hello").json()
    assert ana.call("conversation remove", conversation=turn["conversation"]).is_success
    used = spent(ana)["spent_tokens"]
    assert used == model.input_tokens + model.output_tokens > 0

    client.call("account edit", name="Ana", monthly_tokens=used)

    report = ana.upload({"draft.md": b"The harbour is going to get three electric cranes."})
    assert ana.call("ask", request="Again").json()["error"]["code"] == "budget_reached"
    ana.call("verify", file=report, docs=[ana.upload(DOCUMENTS)])
    assert len(model.requests) == 1


def test_last_months_spending_does_not_count(server):
    ana = server.client("Ana")
    start_research(ana)
    assert spent(ana)["spent_tokens"] > 0

    ChargeRow.update(at=int((datetime.now(UTC) - timedelta(days=32)).timestamp())).execute(server.workspace.db)

    assert spent(ana)["spent_tokens"] == 0


def test_a_closed_accounts_run_spends_nothing_more(model, server, client):  # noqa: F811
    run = start_research(server.client("Ana"))
    client.call("account remove", name="Ana")
    before = len(model.requests)

    assert client.call("runs approve", run=run).json()["status"] == "stopped"
    assert len(model.requests) == before


def test_a_follow_up_question_is_for_those_who_steer_the_run_and_is_paid_by_the_asker(priced, server, client):
    ana, luis = server.client("Ana"), server.client("Luis")
    run = start_research(ana, approve=True)
    asked, before = {"run": run, "question": "What do the cranes lift?"}, spent(ana)["spent_usd"]

    assert luis.call("runs ask", **asked).status_code == 403
    answer = client.call("runs ask", **asked).json()

    assert spent(client)["spent_usd"] == pytest.approx(answer["usage"]["usd"]) != 0
    assert spent(ana)["spent_usd"] == before
