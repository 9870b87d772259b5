from threading import Event

import jsonschema
import pytest

from rumbo.models.errors import BadReply
from tests.models.agents import Agent
from tests.models.asking import outcomes
from tests.standins.model_server import Reply

CHOICE = {"tool": "book", "arguments": {"room": "Añil"}}
OLLAMA = "ollama:stand-in"


def chooser(request):
    if not request.schema:
        return "I have booked it."
    return {"answer": "Hecho."} if "Result of book:\nBooked Añil" in request.messages[-1]["content"] else CHOICE


@pytest.mark.parametrize("model", [OLLAMA, "openai:stand-in"])
def test_server_that_says_its_model_lacks_tools_is_sent_a_schema(model, serve, open_gateway):
    server = serve(chooser, native_tools=False)
    server.properties = {"chat_template_caps": {"supports_tools": False}}
    agent = Agent(open_gateway(model))
    assert (agent.ask()[-1]["content"], agent.booked) == ("Hecho.", [("Añil", None)])
    first, _ = server.requests
    assert "- book(room, minutes?: integer): Books a meeting room" in first.system
    fits = jsonschema.Draft202012Validator(first.schema).is_valid
    assert list(map(fits, (CHOICE, {"answer": "Hi"}, CHOICE | {"tool": "fly"}, CHOICE | {"arguments": {}}))) == [
        True,
        True,
        False,
        False,
    ]


def test_server_that_ignores_tools_in_silence_is_found_out(serve, open_gateway, ledger):
    serve(chooser, native_tools=False)
    agent = Agent(open_gateway())
    assert (agent.ask()[-1]["content"], len(agent.booked)) == ("Hecho.", 1)
    assert outcomes(ledger) == ["tools_ignored", "ok", "ok"]


@pytest.mark.parametrize(
    ("model", "status", "complaint"),
    [
        (OLLAMA, 400, "library/stand-in does not support tools"),
        ("openai:stand-in", 400, '"auto" tool choice requires --enable-auto-tool-choice'),
        ("openai:stand-in", 500, "tools param requires --jinja flag"),
        ("openai:stand-in", 404, "No endpoints found that support tool use"),
        ("google:gemma-3-27b-it", 400, "Function calling is not enabled for models/gemma-3-27b-it"),
    ],
)
def test_server_that_rejects_tools_is_sent_a_schema(model, status, complaint, serve, open_gateway):
    server = serve(lambda request: Reply(complaint, status=status) if request.tools else chooser(request))
    assert Agent(open_gateway(model)).ask()[-1]["content"] == "Hecho."
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [
        Reply('{"tool": "book", "arguments": {"room": "Añ'),
        Reply(CHOICE, stop="length"),
        Reply({"tool": "book", "room": "Añil"}),
        Reply({"tool": "book", "arguments": "Añil"}),
    ],
)
def test_broken_choice_is_neither_a_call_nor_an_answer(reply, serve, open_gateway):
    serve(reply, native_tools=False)
    agent = Agent(open_gateway(OLLAMA))
    with pytest.raises(BadReply):
        agent.ask()
    assert not agent.booked


def test_answer_is_streamed_without_its_json(serve, open_gateway):
    seen, text = Event(), 'La sala "Añil"\nqueda reservada para toda la mañana del lunes.'
    serve(CHOICE, Reply({"answer": text}, midway=lambda: seen.wait(30)), native_tools=False)
    states = Agent(open_gateway(OLLAMA)).watch(lambda text: seen.set())
    assert len(states) > 2
    assert all(text.startswith(state) for state in states)
    assert states[-1] == text
