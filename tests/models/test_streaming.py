import json
from threading import Event

import pytest

from rumbo.models.errors import BadReply
from tests.models.agents import BOOK, Agent
from tests.models.asking import LIMA, Capital, outcomes
from tests.standins.model_server import Reply, ToolCall


def ask(gateway, on_text):
    return gateway.ask("writer", "Be brief.", "Peru?", Capital, step="ask", max_output_tokens=400, on_text=on_text)


def test_a_structured_reply_is_seen_while_it_is_written(any_model, serve, open_gateway):
    whole, seen, texts = json.dumps(LIMA, indent=20), Event(), []
    serve(Reply(whole, midway=lambda: seen.wait(30)))

    answer = ask(open_gateway(any_model), lambda text: texts.append(text) or (text and seen.set()))

    assert answer == Capital(**LIMA)
    assert texts[1] != whole
    assert all(whole.startswith(text) for text in texts)


@pytest.mark.parametrize("model", ["openai:stand-in", "anthropic:stand-in"])
def test_a_server_that_answers_a_stream_with_a_plain_body_is_asked_plainly_from_then_on(model, serve, open_gateway):
    server = serve(BOOK, BOOK, "Done.")
    server.streams = False
    agent = Agent(open_gateway(model))

    assert agent.ask()[-1]["content"] == "Done."
    assert agent.booked == [("Añil", 30)]
    assert [each.streams for each in server.requests] == [True, False, False]


def test_a_server_that_refuses_to_stream_is_asked_plainly(serve, open_gateway, ledger):
    serve(Reply("Your organization must be verified to stream this model.", status=400), LIMA)

    assert ask(open_gateway(), print) == Capital(**LIMA)
    assert outcomes(ledger)[-1] == "ok"


def test_a_cut_off_call_is_not_run_when_nothing_streams(serve, open_gateway):
    server = serve(*[Reply(calls=[ToolCall("book", '{"room": "Añil"')], stop="length")] * 5)
    server.streams = False
    agent = Agent(open_gateway())

    with pytest.raises(BadReply):
        agent.ask()
    assert agent.booked == []
