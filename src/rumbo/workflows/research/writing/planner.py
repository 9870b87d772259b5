"""The model calls that plan and revise a report's outline, with the schemas of their replies."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from itertools import chain, zip_longest
from textwrap import shorten
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model

from rumbo.evidence.origins import unplaced_figures
from rumbo.evidence.selection import choose_passages
from rumbo.messages import Message
from rumbo.models.choice import Role
from rumbo.models.errors import BadReply
from rumbo.report.structure import Report
from rumbo.workflows.research.author import Revision, nothing_found
from rumbo.workflows.research.plan import LISTS, Plan, PlannedSection, make_plan, titled
from rumbo.workflows.research.writing.context import ModelContext
from rumbo.workflows.research.writing.manuscript import label, plain, require_language
from rumbo.workflows.shared.plan_files import MOST_SECTIONS
from rumbo.workflows.shared.prompts import ask_about, clipped, one_of
from rumbo.workflows.shared.source import Source

Title = Annotated[str, Field(min_length=1, max_length=200)]

_QUERY: Any = clipped(str, 200)
_QUERIES = clipped(list[_QUERY], 8)
_LINE: Any = clipped(str, 400)
_PURPOSE = clipped(str, 900)

_GLIMPSES = 14
_FEW_GLIMPSES = 3
_GLIMPSE_CHARACTERS = 320
_CONTENTS_TOKENS = 5000
_UNRESEARCHED_SECTIONS = 4
_ANSWER = Message("Answer", "Respuesta")
_ITS_PURPOSE = Message(
    "The answer, the figures that decide it, how sure it is and what would change it.",
    "La respuesta, las cifras que la deciden, su grado de certeza y qué la cambiaría.",
)


class Ready(BaseModel):
    ready: bool


SectionPlan = create_model("SectionPlan", title=Title, description=_PURPOSE, research=(bool, True), queries=_QUERIES)

Review = create_model("Review", missing=clipped(list[_LINE], 3))


def plan_schema(most: int) -> type[BaseModel]:
    lines: Any = (clipped(list[_LINE], 15), Field(default_factory=list))
    sections = _list(SectionPlan, most + 4, 1)
    return create_model("ReportPlan", title=Title, points=lines, facts=lines, assumptions=lines, sections=sections)


def public_queries_schema(names: Sequence[str], count: int) -> type[BaseModel]:
    fields: dict[str, Any] = dict.fromkeys(names, clipped(list[_QUERY], count))
    return create_model("WebQueries", **fields)


def revision_schema(ids: Sequence[str]) -> type[BaseModel]:
    id = one_of("SectionId", ids)
    rewrite = create_model("Rewrite", section=id, title=Title, instruction=_PURPOSE, queries=_QUERIES)
    return create_model(
        "Revision",
        rewrite=_list(rewrite, len(ids)),
        remove=_list(id, len(ids)),
        add=_list(SectionPlan, 5),
    )


def _list(item: Any, most: int, fewest: int = 0) -> Any:
    return Annotated[list[item], Field(min_length=fewest or None, max_length=most)]


class Planner:
    def __init__(self, context: ModelContext) -> None:
        self._context = context
        self._request = context.request
        self._public = context.run.artifacts("public-queries", tuple[str, ...])

    def survey(self) -> None:
        corpus, request = self._context.corpus, self._request
        with ThreadPoolExecutor(1) as pool:
            leads = pool.submit(copy_context().run, corpus.web.first_leads)
            self._context.gateway.window("planner")  # Loading its client takes as long as the search.
        if not (leads.result() or corpus.documents() or corpus.web.read(request.urls).passages):
            raise nothing_found(request, corpus, [request.topic])
        self._try_other_models()
        if request.mixes_private_and_web and self._context.run.record.unattended:
            self._write_public_queries()

    def plan(self, earlier: Plan | None, feedback: Sequence[str]) -> Plan:
        request = self._request
        # Feedback is the user changing their mind, so it may change their outline too.
        outline = () if feedback else request.outline
        most = len(earlier.sections) + 6 if earlier else request.effort.sections + _UNRESEARCHED_SECTIONS
        most = len(outline) or min(most, MOST_SECTIONS)
        queries = [request.topic, *outline, *feedback]
        contents = self._context.contents(queries, _CONTENTS_TOKENS, "planner")
        reply, _ = ask_about(
            self._context.gateway,
            "planner",
            self._glimpses(queries),
            lambda excerpts: self._context.prompt(
                "plan",
                excerpts=excerpts,
                contents=contents,
                outline=outline,
                earlier=earlier,
                feedback=feedback,
                goes_to_web=request.web,
            ),
            lambda _: plan_schema(most),
            step="plan",
            output_tokens=700 + 220 * most,
            validate=None if outline else self._require_language,
        )
        proposed = reply.model_dump()
        sections = [self._section(each) for each in proposed["sections"]]
        if outline:
            sections = self._following(outline, sections)
        elif not feedback:
            surplus = [each for each in sections if each.research][request.effort.sections :]
            sections = [each for each in sections if not any(each is extra for extra in surplus)]
            if len(sections) > 1 and all(each.role != "summary" for each in sections):
                sections.insert(0, titled(_ANSWER.in_(request.language), _ITS_PURPOSE.in_(request.language)))
        plan = make_plan(self._title(proposed["title"], [*queries, contents]), sections)
        points, facts, assumptions = ([*filter(None, map(plain, proposed[name]))] for name in LISTS)
        # A figure that the user never gave must not pass for theirs.
        unsaid = [each for each in facts if unplaced_figures(each, [request.topic, *feedback])]
        plan = replace(
            plan,
            points=tuple(points),
            facts=tuple(each for each in facts if each not in unsaid),
            assumptions=(*assumptions, *unsaid),
            sections=tuple(map(self._with_query, plan.sections)),
        )
        return self._with_evidence(plan)

    def revise(self, plan: Plan, report: Report, feedback: str) -> Revision:
        texts = [Source(section.id, " ".join(each.text for each in section.sentences)) for section in report.sections]
        reply, _ = ask_about(
            self._context.gateway,
            "planner",
            texts,
            lambda excerpts: self._context.prompt(
                "revise", excerpts=excerpts, sections=plan.sections, feedback=feedback
            ),
            lambda _: revision_schema([section.id for section in plan.sections]),
            step="revise",
            output_tokens=600 + 100 * len(plan.sections),
        )
        changes = reply.model_dump()
        rewrites = {each["section"]: each for each in changes["rewrite"]}
        kept = [
            replace(each, title=label(rewrites[each.id]["title"]) or each.title) if each.id in rewrites else each
            for each in plan.sections
            if each.id not in changes["remove"]
        ]
        added = [self._section(each) for each in changes["add"]]
        return Revision.of(
            plan,
            kept,
            added,
            instructions={id: each["instruction"] or feedback for id, each in rewrites.items()},
            queries={id: tuple(filter(str.strip, each["queries"])) for id, each in rewrites.items()},
        )

    def public_queries(self, section: PlannedSection) -> Sequence[str]:
        return self._public.get(section.title) or self._public.get("") or [self._request.topic]

    def _try_other_models(self) -> None:
        """A wrong key or name for the writer or the grader should show before planning is paid for."""
        models = self._context.run.record.models
        assert models
        roles: dict[str, Role] = {models.grader: "grader", models.writer: "writer", models.planner: "planner"}
        for role in roles.values():
            if role != "planner":
                with suppress(BadReply):
                    self._context.gateway.ask(
                        role,
                        "Reply in JSON.",
                        "Are you ready?",
                        Ready,
                        step="test",
                        max_output_tokens=50,
                    )

    def _write_public_queries(self) -> None:
        """This call sees the topic, the user's outline and web text, and must never see more."""
        effort = self._request.effort
        outline = [title for title in self._request.outline if titled(title).research]
        names = [f"section_{number}" for number in range(1, len(outline) + 1)] or ["queries"]
        count = effort.queries if outline else effort.queries * 2
        reply, _ = ask_about(
            self._context.gateway,
            "planner",
            self._web_glimpses(),
            lambda excerpts: self._context.prompt("public_queries", excerpts=excerpts, outline=outline, count=count),
            lambda _: public_queries_schema(names, count),
            step="web queries",
            output_tokens=100 + 30 * count * len(names),
        )
        written = [tuple(filter(str.strip, queries)) for queries in reply.model_dump().values()]
        self._public.put(dict(zip(outline or [""], written, strict=True)))

    def _glimpses(self, queries: Sequence[str]) -> list[Source]:
        """Unrelated documents are shown only if little matches, as a weak planner takes them for the subject."""
        corpus = self._context.corpus
        found = choose_passages(corpus.holding(), queries, token_budget=600 * _GLIMPSES)
        # Each document's best passage comes before any document's second: a plan needs breadth.
        turns = [sum(other.source == each.source for other in found[:rank]) for rank, each in enumerate(found)]
        passages = [found[rank] for rank in sorted(range(len(found)), key=turns.__getitem__)][:_GLIMPSES]
        if len(passages) < _FEW_GLIMPSES:
            # The topic may be in other words, or another language, than the documents.
            passages += [each for each in corpus.sample(_GLIMPSES // 2) if each not in passages]
        local = [Source(Source.of(each).full_name, _glimpse(each.text)) for each in passages]
        return [each for each in chain(*zip_longest(local, self._web_glimpses())) if each]

    def _web_glimpses(self) -> list[Source]:
        leads = self._context.corpus.web.first_leads()[:_GLIMPSES]
        return [Source(lead.title, _glimpse(lead.snippet)) for lead in leads]

    def _title(self, proposed: str, grounds: Sequence[str]) -> str:
        """No check will see it, so it may bring in no figure."""
        title = label(proposed)
        return title if title and not unplaced_figures(title, [*grounds, self._context.today]) else self._request.topic

    def _section(self, proposed: dict[str, Any]) -> PlannedSection:
        queries = dict.fromkeys(filter(None, (" ".join(query.split()) for query in proposed["queries"])))
        section = titled(
            label(proposed["title"]) or self._request.topic,
            plain(proposed["description"]),
            list(queries)[: self._request.effort.queries],
        )
        return section if proposed["research"] else replace(section, research=False, queries=())

    def _following(self, outline: Sequence[str], proposed: Sequence[PlannedSection]) -> list[PlannedSection]:
        """The user's titles, with what the model said of each. Only a title can exempt one from research."""
        by_title = {each.title.casefold(): each for each in proposed}
        in_step = len(proposed) == len(outline)
        sections = []
        for index, title in enumerate(outline):
            aligned = proposed[index] if in_step else None
            repeated = outline.count(title) > 1
            match = (aligned if repeated else None) or by_title.get(title.casefold()) or aligned or titled(title)
            sections.append(titled(title, match.description, match.queries))
        return sections

    def _with_query(self, section: PlannedSection) -> PlannedSection:
        lacks_one = section.research and not section.queries
        return replace(section, queries=(f"{section.title} {self._request.topic}",)) if lacks_one else section

    def _require_language(self, reply: Any) -> None:
        require_language([f"{each.title}. {each.description}" for each in reply.sections], self._request.language)

    def _with_evidence(self, plan: Plan) -> Plan:
        """Nobody should be asked to approve a plan for which the documents have not one passage."""
        corpus, topic = self._context.corpus, self._request.topic
        queries = [query for section in plan.sections for query in section.queries]
        if corpus.web.first_leads() or choose_passages(corpus.holding(), queries, token_budget=1000):
            return plan
        if not choose_passages(corpus.holding(), [topic], token_budget=1000):
            raise nothing_found(self._request, corpus, [topic, *queries])
        sections = (replace(each, queries=(*each.queries, topic)) if each.research else each for each in plan.sections)
        return replace(plan, sections=tuple(sections))


def _glimpse(text: str) -> str:
    return shorten(text, _GLIMPSE_CHARACTERS, placeholder=" …")
