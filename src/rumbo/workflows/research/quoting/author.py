"""An evidence brief: the sources' own most relevant sentences, arranged to be read."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from rumbo.evidence.selection import best_hits, choose_passages
from rumbo.language.words import fold, words
from rumbo.messages import Message
from rumbo.sources.passage import Hit, Passage, Searchable
from rumbo.workflows.research.author import nothing_found
from rumbo.workflows.research.corpus import Corpus
from rumbo.workflows.research.plan import Plan, PlannedSection, drawn_id, make_plan, titled
from rumbo.workflows.research.quoting import layout, scoring
from rumbo.workflows.research.quoting.layout import Draft, Text, opening, share_out
from rumbo.workflows.research.quoting.quotations import Quotation
from rumbo.workflows.research.quoting.scoring import Scored, pick
from rumbo.workflows.research.quoting.subject import Subject, facets_of, parts_of
from rumbo.workflows.research.request import DEPTHS, ResearchRequest

_PASSAGES = 60
# A topic is a theme, worth a longer brief, when this many passages are nearly as good as the best.
_PASSAGES_OF_A_THEME = 6
_LEAST_SECTION_WORDS = 120
_CATCH_ALL = frozenset(
    words("""background overview context findings results details evidence facts analysis discussion key main points
    current situation state body general highlights antecedentes contexto hallazgos resultados detalles evidencia
    datos analisis discusion desarrollo clave puntos principales situacion actual estado""")
)
_OTHERS = Message("Other sources", "Otras fuentes")
_IN_SHORT = Message("In short", "En breve")


class QuotingAuthor:
    def __init__(self, request: ResearchRequest, corpus: Corpus) -> None:
        self._request = request
        self._corpus = corpus
        self._language = request.language
        self._theme, facets = (request.topic, []) if request.outline else facets_of(request.topic)
        self._titles_given = list(request.outline) or facets

    def survey(self) -> None:
        hits, titles = self._hits, [title for title in self._titles_given if titled(title).research]
        by_meaning = self._corpus.by_meaning and choose_passages(self._holding, [self._theme], token_budget=1000)
        if not (
            (hits and self._topic.names_nothing)
            or scoring.is_about(self._topic, hits)
            or by_meaning
            or any(map(self._is_covered, titles))
        ):
            raise nothing_found(self._request, self._corpus, [self._request.topic, *titles])

    def plan(self) -> Plan:
        request = self._request
        if self._titles_given:
            sections = [titled(title, self._purpose(title), [f"{title} {self._theme}"]) for title in self._titles_given]
            return make_plan(request.topic, sections if request.outline else [self._summary(), *sections])
        drawn = [self._drawn_section(title) for title in self._drawn]
        if not drawn:
            raise nothing_found(request, self._corpus, [request.topic])
        best_is_alone = any(quotations == self._picked[:1] for quotations in self._drawn.values())
        summary = [] if best_is_alone or len(self._picked) < 3 else [self._summary()]
        return make_plan(request.topic, summary + drawn)

    def sections_for(self, plan: Plan, new: Collection[str]) -> list[PlannedSection]:
        """A brief whose sections are its documents gains one for a new document."""
        planned = {section.id for section in plan.sections}
        if not any(section.is_drawn for section in plan.sections):
            return []
        fresh = [title for title, picked in self._drawn.items() if any(each.passage.id in new for each in picked)]
        return [section for section in map(self._drawn_section, fresh) if section.id not in planned]

    def public_queries(self, section: PlannedSection) -> Sequence[str]:
        typed_by_user = section.title in self._titles_given
        return [f"{section.title} {self._theme}" if typed_by_user else self._request.topic]

    def choose(self, section: PlannedSection, corpus: Sequence[Searchable], asked: Sequence[str]) -> list[Passage]:
        queries = dict.fromkeys([*asked, section.title])
        passages = [each.passage for each in self._drawn_for(section)] or [
            hit.passage for query in queries for hit in best_hits(corpus, query, _PASSAGES // 2)
        ]
        return list(dict.fromkeys(passages))

    def write(
        self, plan: Plan, section: PlannedSection, passages: Sequence[Passage], corpus: Sequence[Searchable]
    ) -> Text:
        picked = self._drawn_for(section) or self._for_title(plan, section, passages, corpus)
        return layout.as_text(picked, section.title)

    def write_from(self, plan: Plan, section: PlannedSection, finished: Mapping[str, Draft]) -> Text:
        """A summary and a conclusion take the quotations that serve them best from the other sections."""
        quoted = {id: {claim.text for claim in draft.standing} for id, draft in finished.items()}
        introduction = next((each for each in plan.sections if each.role == "introduction"), None)
        scored = scoring.score_for_theme(self._topic, self._hits, self._language) if introduction else []
        beginning = opening(self._topic, scored, self._notices.union(*quoted.values()))
        if beginning and section == introduction:
            self._corpus.keep(each.passage for each in beginning)
            return layout.as_text(beginning, layout.document_title(beginning[0].passage))
        passages = self._corpus.stored([id for draft in finished.values() for id in draft.cited])
        relevance = {hit.passage.id: hit.score for hit in self._hits}
        hits = [Hit(passage, relevance.get(id, 0) + 1e-3) for id, passage in passages.items()]
        scored = self._score(sorted(hits, key=lambda hit: -hit.score))
        closing = [e for e in plan.sections if not e.research and not (beginning and e == introduction)]
        shares = share_out(closing, scored, quoted, most=1 if self._seeks_a_fact else 3)
        return layout.as_list(shares[section.id])

    def caveats(self) -> list[str]:
        library, unknown = self._corpus.library, list(dict.fromkeys(self._topic.unknown))[:8]
        caveat = library.language_advice(self._request.topic) if library else None
        if unknown and not (caveat or self._corpus.by_meaning or self._topic.names_nothing):
            caveat = Message(
                f"No source uses these words of the topic: {', '.join(unknown)}.",
                f"Ninguna fuente usa estas palabras del tema: {', '.join(unknown)}.",
            )
        return [caveat.in_(self._language)] if caveat else []

    @cached_property
    def _holding(self) -> list[Searchable]:
        urls = [lead.url for lead in self._corpus.web.first_leads()]
        self._corpus.web.require_some([*self._request.urls, *urls])
        return self._corpus.holding(urls)

    @cached_property
    def _topic(self) -> Subject:
        return Subject(self._theme, self._holding, self._language)

    @cached_property
    def _hits(self) -> list[Hit]:
        if self._topic.names_nothing and self._corpus.library:  # "Summarise these documents".
            return [Hit(each, 1 / (1 + 0.1 * each.position)) for each in self._corpus.sample(_PASSAGES)]
        return [hit for hit in best_hits(self._holding, self._theme, _PASSAGES) if hit.score > 0]

    @cached_property
    def _notices(self) -> set[str]:
        return scoring.notices_in(hit.passage for hit in self._hits)

    @cached_property
    def _seeks_a_fact(self) -> bool:
        nearly_best = [hit for hit in self._hits if hit.score >= 0.5 * self._hits[0].score]
        is_narrow = self._topic.asks_for_a_fact or len(nearly_best) < _PASSAGES_OF_A_THEME
        return is_narrow and not self._topic.names_nothing

    @cached_property
    def _picked(self) -> list[Quotation]:
        effort = self._request.effort
        if self._seeks_a_fact:
            words = DEPTHS["standard" if self._request.depth == "deep" else "quick"].brief_words
            return pick(self._score(self._hits[:10]), words, documents=effort.sections, variety=1)
        return pick(self._score(self._hits), effort.brief_words, documents=effort.sections, variety=0.88)

    @cached_property
    def _drawn(self) -> dict[str, list[Quotation]]:
        return layout.into_sections(self._picked, self._request.effort.sections, _OTHERS.in_(self._language))

    def _drawn_for(self, section: PlannedSection) -> list[Quotation]:
        """The quotations that the section was planned for, unless a person or a model titled it."""
        return self._drawn.get(section.title, []) if section.is_drawn else []

    def _score(self, hits: Sequence[Hit]) -> list[Scored]:
        score = scoring.score_for_fact if self._seeks_a_fact else scoring.score_for_theme
        parts = [Subject(part, self._holding, self._language) for part in parts_of(self._theme)]
        return scoring.with_every_part(score(self._topic, hits, self._language), parts)

    def _for_title(
        self, plan: Plan, section: PlannedSection, passages: Sequence[Passage], corpus: Sequence[Searchable]
    ) -> list[Quotation]:
        researched, effort = plan.researched, self._request.effort
        own = self._titles(section, corpus)
        rivals = [self._titles(each, corpus) for each in researched if each != section and not self._drawn_for(each)]
        # An outline's title narrows the topic. A section added later may widen it.
        narrows = section.title in self._titles_given and scoring.is_about(self._topic, self._hits)
        sources = {hit.passage.source for hit in self._hits} if narrows else {each.source for each in passages}
        scored = (
            scoring.score_for_title(self._topic, own, passages, sources, self._language)
            if own
            else self._score(self._hits)
        )

        def belongs(quotation: Quotation) -> bool:
            if quotation.line.text in self._notices:
                return False
            fit = scoring.fit_to_title(own, quotation) if own else 0.3
            return all(scoring.fit_to_title(titles, quotation) <= fit for titles in rivals if titles)

        # Sections with one title, or with general ones, share their quotations out in turn.
        twins = [each.id for each in researched if self._is_twin(each, section, corpus)]
        words = max(effort.brief_words // len(researched), _LEAST_SECTION_WORDS) * len(twins)
        picked = pick([each for each in scored if belongs(each.quotation)], words, documents=4, variety=0.88)
        return picked[twins.index(section.id) :: len(twins)]

    def _is_twin(self, one: PlannedSection, other: PlannedSection, corpus: Sequence[Searchable]) -> bool:
        both_general = not (one.is_drawn or self._titles(one, corpus) or self._titles(other, corpus))
        return one.title == other.title or both_general

    def _titles(self, section: PlannedSection, corpus: Sequence[Searchable]) -> list[Subject]:
        """What sets the section apart from the topic. Nothing does, if it is called "Findings" or the like."""
        topic = self._theme
        wordings = [section.title, *(query for query in section.queries if query != self._request.topic)]
        subjects = [Subject(text, corpus, self._language, apart_from=topic) for text in wordings]
        is_general = section.role != "body" or set(subjects[0].weights) <= _CATCH_ALL
        return [] if is_general else [each for each in subjects if each.weights]

    def _is_covered(self, title: str) -> bool:
        """An outline can say what a vague topic does not, if something of the topic is there too."""
        hits = best_hits(self._holding, title, 5)
        topic_is_known = bool(self._topic.weights.keys() - map(fold, self._topic.unknown))
        return topic_is_known and scoring.is_about(Subject(title, self._holding, self._language), hits)

    def _drawn_section(self, title: str) -> PlannedSection:
        id, queries = drawn_id(title), (self._request.topic,)
        return PlannedSection(id=id, title=title, description=self._purpose(title), queries=queries)

    def _summary(self) -> PlannedSection:
        purpose = Message("The quotations that matter most.", "Las citas más importantes.")
        return titled(_IN_SHORT.in_(self._language), purpose.in_(self._language))

    def _purpose(self, title: str) -> str:
        if not titled(title).research:
            return self._summary().description
        purpose = Message(f"What the sources say under “{title}”.", f"Lo que dicen las fuentes sobre «{title}».")
        return purpose.in_(self._language)
