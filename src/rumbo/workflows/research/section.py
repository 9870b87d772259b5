"""The graph of one section. `rumbo graph section` draws it."""

from dataclasses import replace

from rumbo.workflows.patterns import Block, chain, refine, route
from rumbo.workflows.patterns.block import Step
from rumbo.workflows.research.draft import Draft
from rumbo.workflows.research.steps import SectionSteps


def section_graph(steps: SectionSteps) -> Block[Draft, Draft]:
    """Both loops bound themselves: a sentence is mended once, and a depth has so many rounds of searching."""
    look_up = route(steps.kind, {"researched": chain(steps.queries, steps.search, steps.choose), "summary": chain()})
    check: Block[Draft, Draft] = route(steps.urgency, {"now": _proof(steps), "beside the summary": steps.check_by_code})
    attempt = chain(look_up, steps.write, check)
    return chain(refine(attempt, until=steps.nothing_to_look_for, rounds=None), steps.settle)


def write_section(steps: SectionSteps) -> Draft:
    """An addition may be left for `finish_section` to grade."""
    return section_graph(steps).checkpointed(Draft())


def finish_section(steps: SectionSteps, draft: Draft) -> Draft:
    ways: dict[bool, Step[Draft, Draft]] = {True: steps.settle, False: section_graph(steps)}
    rest = route(steps.nothing_to_look_for, ways)
    return chain(_proof(steps), rest).checkpointed(replace(draft, is_pending=False))


def _proof(steps: SectionSteps) -> Block[Draft, Draft]:
    return refine(chain(steps.check, steps.grade), steps.mend, until=steps.nothing_to_mend, rounds=None)
