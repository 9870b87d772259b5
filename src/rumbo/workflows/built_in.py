"""The graphs that can be drawn. Drawing calls no step, so a class of steps stands in for an instance."""

from collections.abc import Callable
from typing import Any

from rumbo.workflows import patterns
from rumbo.workflows.batch.item_graph import ItemSteps, answer_graph, item_graph
from rumbo.workflows.batch.job import Batch
from rumbo.workflows.batch.plan import Route
from rumbo.workflows.planning.job import Planning, drafting_graph
from rumbo.workflows.research.job import Research
from rumbo.workflows.research.writing.reader import section_graph
from rumbo.workflows.research.writing.writer import report_graph
from rumbo.workflows.shared.drawing import Edge, edges_of, opened
from rumbo.workflows.shared.fan_out import approved_fan_out


def _uncalled(steps: type) -> Any:
    return steps


def _step(name: str) -> Any:
    return patterns.named(name, repr)


def _section() -> list[Edge]:
    return edges_of(section_graph().graph())


def _report() -> list[Edge]:
    return edges_of(report_graph().graph())


def _review() -> list[Edge]:
    return edges_of(drafting_graph(_uncalled(Planning)).graph())


def _item() -> list[Edge]:
    """With a route and with votes, which a batch has only when asked."""
    steps = _uncalled(ItemSteps)
    return opened(
        edges_of(item_graph(steps, [Route("a kind")], 3).graph()), "answer", edges_of(answer_graph(steps).graph())
    )


def _job(job: type, node: str, inner: list[Edge]) -> list[Edge]:
    return opened(edges_of(approved_fan_out(_uncalled(job))), node, inner)


GRAPHS: dict[str, Callable[[], list[Edge]]] = {
    "research": lambda: opened(_job(Research, "work", _section()), "synthesise", _report()),
    "section": _section,
    "report": _report,
    "plan": lambda: _job(Planning, "plan", _review()),
    "batch": lambda: _job(Batch, "work", _item()),
    "item": _item,
    "chain": lambda: edges_of(patterns.chain(_step("first"), patterns.gate(_step("gate")), _step("second")).graph()),
    "route": lambda: edges_of(patterns.route(_step("classify"), {"a": _step("step_a"), "b": _step("step_b")}).graph()),
    "parallel": lambda: edges_of(patterns.parallel().graph()),
    "vote": lambda: edges_of(patterns.vote(_step("judge")).graph()),
    "orchestrate": lambda: edges_of(patterns.orchestrate(_step("plan"), _step("work"), _step("synthesise")).graph()),
    "refine": lambda: edges_of(
        patterns.refine(_step("evaluate"), _step("improve"), until=_step("good_enough")).graph()
    ),
}
