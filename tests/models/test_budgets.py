import os
import signal
import subprocess
import sys
import time
from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.errors import RumboError
from rumbo.models.budget import Demand, fit
from rumbo.models.choice import parse_model
from rumbo.models.errors import BudgetReached
from rumbo.models.ledger import Ledger
from rumbo.models.limits import Cost, CostTotal, Limits, Usage
from tests.models.asking import LIMA, ask, ask_at_once, outcomes
from tests.standins.model_server import Reply

PRICED = "openai:gpt-4o"
WORDY = Reply({"city": "Lima " * 150}, delay=0.02)


@pytest.mark.parametrize(("limit", "amount"), [("calls", 5), ("tokens", 1500), ("usd", 0.01)])
def test_limit_holds_across_threads_and_resumes(limit, amount, serve, open_gateway, ledger):
    server = serve(WORDY)
    for _ in range(2):
        results = ask_at_once(open_gateway(PRICED, limits={limit: amount}), 16)
        stopped = [result for result in results if isinstance(result, BudgetReached)]
        spent = {
            "calls": len(server.requests),
            "tokens": server.input_tokens + server.output_tokens,
            "usd": ledger.usage().usd,
        }
        assert amount / 2 < spent[limit] <= amount
        assert stopped[0].details == {"limit": limit}
        assert f"--max-{limit}" in stopped[0].message
    assert all(isinstance(result, str) for result in ask_at_once(open_gateway(PRICED), 16))
    assert outcomes(ledger).count("ok") == 16


def test_call_waits_for_open_reservations_instead_of_stopping_the_run(serve, open_gateway):
    server = serve(Reply(LIMA, delay=0.05))
    assert ask_at_once(open_gateway(limits={"tokens": 3000}), 6, output=2000) == ["Lima"] * 6
    assert server.most_at_once == 1


def test_the_last_of_a_budget_buys_a_shorter_answer(serve, open_gateway):
    server = serve(LIMA)
    assert ask(open_gateway(limits={"tokens": 1000}), output=2000) == "Lima"
    assert 500 <= server.requests[0].max_tokens < 1000


def test_answer_cut_off_by_the_budget_stops_the_run_and_resumes(serve, open_gateway, ledger):
    serve({"city": "Lima " * 900})
    with pytest.raises(BudgetReached):
        ask(open_gateway(limits={"tokens": 1000}), output=2000)
    assert ask(open_gateway(), output=2000).startswith("Lima")
    assert outcomes(ledger) == ["cut_off", "ok"]


@pytest.mark.parametrize("reply", [Reply(LIMA, delay=30), Reply("Busy", status=429, headers={"Retry-After": "30"})])
def test_time_limit_ends_a_slow_call_or_a_long_wait(reply, serve, open_gateway):
    serve(reply)
    open_gateway().room("writer", 1)  # Imports the client.
    began = time.monotonic()
    with pytest.raises(BudgetReached, match="--max-seconds"):
        ask(open_gateway(limits={"seconds": 0.5}))
    assert time.monotonic() - began < 10


def test_unknown_price_is_null_and_the_money_limit_does_not_count_it(serve, open_gateway, ledger):
    serve(LIMA)
    gateway = open_gateway("openai:llama3", grader_model=PRICED, limits={"usd": 1e-9})
    assert ask(gateway) == "Lima"
    assert (gateway.unpriced, gateway.price("writer", 10, 10), ledger.usage().usd) == (
        ["openai:llama3"],
        None,
        None,
    )
    assert gateway.price("grader", 1_000_000, 0) == 2.5
    with pytest.raises(BudgetReached):
        ask(gateway, role="grader")


def test_runs_do_not_share_a_ledger(serve, open_gateway, app):
    serve(LIMA)
    ask(open_gateway())
    assert Ledger(app.db, "another").usage() == Usage()


def test_cancelling_ends_a_wait(serve, open_gateway):
    server = serve(Reply("Busy", status=429, headers={"Retry-After": "30"}))

    def cancel_once_asked():
        if server.requests:
            raise RumboError("cancelled", "Cancelled.", "Cancelada.")

    with pytest.raises(RumboError, match="Cancelled"):
        ask(open_gateway(before_call=cancel_once_asked))
    assert len(server.requests) == 1


KILLED = """
from rumbo import Rumbo
from rumbo.models.choice import choose_models
from rumbo.models.gateway import Gateway
from rumbo.models.ledger import Ledger
from rumbo.models.limits import Limits
from tests.models.asking import ask

app = Rumbo(model="ollama:stand-in")
limits = Limits(100, 100_000, 1, 60)
gateway = Gateway(app.settings, choose_models(app.settings), Ledger(app.db, "run"), limits, elapsed=lambda: 0)
ask(gateway, "First?"), ask(gateway, "Second?")
"""


def test_after_kill_9_only_the_call_in_flight_is_repeated(serve, open_gateway, ledger, pytestconfig):
    in_flight = Event()
    server = serve(LIMA, "not JSON", lambda request: in_flight.set() or Reply(LIMA, delay=60), LIMA)
    with subprocess.Popen([sys.executable, "-c", KILLED], cwd=pytestconfig.rootpath) as process:
        in_flight.wait(60)
        os.kill(process.pid, signal.SIGKILL)
    ledger.release_abandoned()
    gateway = open_gateway("ollama:stand-in")
    assert [ask(gateway, "First?"), ask(gateway, "Second?")] == ["Lima", "Lima"]
    assert outcomes(ledger) == ["ok", "invalid", "abandoned", "ok"]
    assert len(server.requests) == 4
    assert ledger.calls()[2].output_tokens == 200


costs = st.lists(st.builds(Cost, st.integers(0, 3000), st.integers(0, 3000), st.floats(0, 0.02)), max_size=4)


@given(costs, costs, st.integers(1, 5000), st.integers(1, 20_000), st.floats(0.001, 0.1))
def test_no_reservation_passes_a_limit(ended, open_, size, tokens, usd):
    demand = Demand(parse_model(PRICED), size, output=4000, least=100)
    try:
        cost = fit(demand, Limits(6, tokens, usd, 60), CostTotal().plus(ended), open_)
    except BudgetReached:
        return
    if cost is None:
        assert open_
        return
    every = [*ended, *open_, cost]
    assert len(every) <= 6
    assert sum(each.tokens for each in every) <= tokens
    assert sum(each.usd for each in every) <= usd + 1e-12
    assert 100 <= cost.output_tokens <= 4000


def test_table_of_figures_is_reserved_at_a_token_for_each_character(serve, open_gateway):
    server = serve(LIMA)
    with pytest.raises(BudgetReached):
        ask(open_gateway(limits={"tokens": 3000}), "1234.5," * 500)
    assert not server.requests
    assert ask(open_gateway(limits={"tokens": 3000}), "A plain sentence here. " * 150) == "Lima"


def test_a_call_costs_the_database_the_same_however_many_came_before(serve, open_gateway, ledger, app):
    serve(LIMA)
    gateway = open_gateway(limits={"calls": 1000})

    def instructions(question):
        counted = []
        app.db.connection().set_progress_handler(lambda: counted.append(1), 1)
        ask(gateway, question)
        ledger.usage()
        app.db.connection().set_progress_handler(None, 1)
        return len(counted)

    ask(gateway, "First")
    early = instructions("Early")
    for number in range(40):
        ask(gateway, f"Question {number}")
    assert 0 < instructions("Late") < early + 40
