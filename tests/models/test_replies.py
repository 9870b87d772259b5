"""Reading, repairing and replaying replies."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from rumbo.models.errors import BadReply, ModelUnavailable
from rumbo.models.schemas import parse_reply
from tests.models.asking import LIMA, Capital, ask, outcomes
from tests.standins.model_server import Reply


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"city": "Lima"}\n```',
        'Sure! {Here} it is: {"city": "Lima"} Anything else?',
        '<think>Maybe {"city": "Cusco"}</think>\n{"city": "Lima"}',
        'Maybe {"city": "Cusco"}</think>{"city": "Lima"}',
        '[THINK]{"city": "Cusco"}[/THINK]{"city": "Lima"}',
        '{"type": "object"}\n{"city": "Lima"}',
    ],
)
def test_wrapped_json_needs_no_repair(text, serve, open_gateway, ledger):
    serve(text)
    assert ask(open_gateway()) == "Lima"
    assert outcomes(ledger) == ["ok"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Lima",
        '{"town": "Lima"}',
        '{"city": "Cus',
        '{"a": oops, "b": {"city": "Cusco"}}',
        '<think>{"city": "Cusco"}',
        '[{"city": "Cusco"}, {"city": "Quito"}]',
        pytest.param('{"a":' * 2000, id="deep"),
    ],
)
def test_unusable_reply_is_repaired(text, serve, open_gateway, ledger):
    server = serve(text, LIMA)
    assert ask(open_gateway(), output=4000) == "Lima"
    assert outcomes(ledger) == ["invalid", "ok"]
    assert ledger.calls()[0].error in server.requests[1].messages[-1]["content"]


def test_think_tag_inside_an_answer_is_text(serve, open_gateway):
    serve({"city": "<think>a</think> b"})
    assert ask(open_gateway()) == "<think>a</think> b"


def test_unrelated_object_does_not_pass_for_one_with_optional_fields():
    class Grade(BaseModel):
        problems: list[str] = []

    with pytest.raises(ValueError, match="problems"):
        parse_reply('{"Grade": {"problems": ["invented figure"]}}', Grade)


@given(st.text(), st.text(st.characters(exclude_characters="{")))
def test_any_answer_survives_any_prose_around_it(city, prose):
    assert parse_reply(prose + json.dumps({"city": city}) + prose, Capital).city == city


def test_callers_objection_goes_back_to_the_model(serve, open_gateway):
    def not_cusco(answer):
        if answer.city == "Cusco":
            raise ValueError("Cusco is no longer the capital")

    server = serve({"city": "Cusco"}, LIMA)
    assert ask(open_gateway(), validate=not_cusco) == "Lima"
    _, faulty, note = server.requests[1].messages
    assert "Cusco" in faulty["content"]
    assert "no longer" in note["content"]


def test_repair_is_bounded_and_really_tried_again_on_resume(serve, open_gateway):
    server = serve("no", "no", "no", LIMA)
    with pytest.raises(BadReply, match="form asked for"):
        ask(open_gateway())
    assert len(server.requests) == 3
    assert ask(open_gateway()) == "Lima"


@pytest.mark.parametrize("failure", [Reply(LIMA, stop="length"), Reply("Down", status=500)])
def test_failed_request_starts_afresh_on_resume(failure, serve, open_gateway):
    serve(failure)
    with pytest.raises((BadReply, ModelUnavailable)):
        ask(open_gateway())
    server = serve(LIMA)
    assert ask(open_gateway()) == "Lima"
    assert server.requests[0].max_tokens == 200


def test_repair_of_a_full_prompt_still_fits_the_window(serve, open_gateway):
    server = serve("blah " * 700, LIMA, window=4096)
    gateway = open_gateway()
    assert ask(gateway, "abc " * (gateway.room("writer", 1000) - 5), output=1000) == "Lima"
    assert len(server.requests[1].messages) == 1


def test_same_request_is_replayed_free_even_with_the_budget_spent(serve, open_gateway, ledger):
    server = serve("no", LIMA)
    ask(open_gateway())
    usage = ledger.usage()
    assert ask(open_gateway(limits={"calls": 1})) == "Lima"
    assert (len(server.requests), ledger.usage()) == (2, usage)


def test_text_that_no_database_holds_is_cleaned(serve, open_gateway, ledger):
    serve('{"city": "Lima"}\0')
    assert ask(open_gateway(), "Per\ud800\0?") == "Lima"
    assert ledger.calls()[0].request[1]["content"] == "Per??"


def test_ordinary_word_used_as_a_key_does_not_damage_the_answer(serve, open_gateway, monkeypatch):
    serve({"city": "placeholder"})
    monkeypatch.setenv("OPENAI_API_KEY", "placeholder")
    assert ask(open_gateway()) == "placeholder"
