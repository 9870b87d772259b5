import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumbo import RumboError
from rumbo.patterns import chain, gate, orchestrate, parallel, refine, route, vote


def test_a_closed_gate_stops_the_chain_and_names_the_problem():
    later = []

    def is_short(text):
        return "too long" if len(text) > 3 else None

    steps = chain(str.strip, gate(is_short), later.append)
    steps(" abc ")
    with pytest.raises(RumboError, match=r"is_short.*too long"):
        steps("abcd")

    assert later == ["abc"]


def test_an_unknown_kind_goes_to_otherwise_or_is_refused():
    routes = {1: str.upper, 2: chain(str.upper, str.lower)}

    assert [route(len, routes, otherwise=len)(text) for text in ("a", "Ab", "abc")] == ["A", "ab", 3]
    with pytest.raises(RumboError, match="no route for “3”"):
        route(len, routes)("abc")


def test_sections_run_at_the_same_time():
    together = threading.Barrier(3, timeout=60)

    def meeting(result):
        return lambda _: (together.wait(), result)[1]

    assert parallel(a=meeting(1), b=meeting(2), c=meeting(3))(None) == {"a": 1, "b": 2, "c": 3}


@pytest.mark.parametrize(("answers", "winner", "majority"), [("aba", "a", True), ("abcc", "c", False)])
def test_a_vote_says_whether_its_winner_has_a_majority(answers, winner, majority):
    tally = vote(list.pop, len(answers))(list(answers))

    assert (tally.winner, tally.agreeing, tally.majority, tally.unanimous) == (winner, 2, majority, False)


@settings(max_examples=15)
@given(st.integers(0, 70), st.integers(1, 9))
def test_results_keep_the_order_of_the_plan_however_many_workers_share_it(count, at_once):
    squares = orchestrate(range, lambda _, n: n * n, lambda _, results: results, at_once=at_once)

    assert squares(count) == [n * n for n in range(count)]


def test_one_failing_worker_does_not_cancel_the_others():
    failed, done = threading.Event(), []

    def work(_, n):
        if n == 0:
            failed.set()
            raise RumboError("broken", "Broken.", "Roto.", details={"n": n})
        failed.wait(60)
        done.append(n)

    with pytest.raises(RumboError) as error:
        orchestrate(range, work, lambda *_: None)(4)

    assert (sorted(done), error.value.details) == ([1, 2, 3], {"n": 0})


def test_refining_is_bounded_and_an_inner_loop_counts_afresh_each_time():
    inner = refine(lambda text: text + "e", lambda text: text + "i", until=lambda _: False, rounds=1)

    assert refine(inner, lambda text: text + "|", until=lambda _: False, rounds=1)("") == "eie|eie"
    assert refine(lambda n: n + 1, until=lambda n: n == 40, rounds=None)(0) == 40


@pytest.mark.parametrize(
    ("name", "edge"),
    [
        ("research", ("work.use_tools", "work.read")),
        ("section", ("grade", "is_complete")),
        ("plan", ("plan.mend", "plan.check")),
        ("batch", ("dispatch", "work.classify")),
        ("item", ("count", "take_majority")),
        ("assistant", ("think", "act")),
        ("chain", ("gate", "second")),
        ("route", ("classify", "step_b")),
        ("parallel", ("split", "section")),
        ("vote", ("call_vote", "judge")),
        ("orchestrate", ("plan", "work")),
        ("refine", ("improve", "evaluate")),
    ],
)
def test_every_built_in_graph_is_drawn_for_a_terminal_and_as_mermaid(name, edge, cli):
    drawing = cli("graph", name, "--json").json

    assert edge in [(each["source"], each["target"]) for each in drawing["edges"]]
    assert [line.split()[0] for line in drawing["text"].splitlines() if line[:1].isalpha()] == drawing["nodes"]
    assert max(map(len, drawing["text"].splitlines())) <= 80
    assert drawing["mermaid"].count("-->") == len(drawing["edges"])
    assert name in cli("graph", "--help").out


def test_an_unknown_graph_lists_the_known_ones(cli):
    assert "research, section" in cli("graph", "nope", "--json").json["error"]["message"]
