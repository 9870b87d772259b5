"""A model that answers every system by the same rules.

It plans the same sections, asks as many of the same queries as a prompt allows, writes the same number of words,
rewords what it cites, keeps every planted fact when it condenses, and fails the first draft of the same section.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import cycle

from bench.peers.world import NEEDED_QUERIES, World

SECTION_WORDS = 200
CLOSING_WORDS = 100
PAGE_SUMMARY_WORDS = 400
NOTES_WORDS = 1000
_SENTENCE = re.compile(r"[A-Z][a-z]* [^.<>\n]{50,220}\.(?=\s|$)")
_LEAD_INS = ("According to the manual,", "As documented,", "The sources say that", "It is stated that")


@dataclass
class Reply:
    """`writes` marks a call that turns sources into the report's text."""

    content: str | dict | list = ""
    calls: list[tuple[str, dict]] = field(default_factory=list)
    writes: bool = False


class StandIn:
    def __init__(self, world: World):
        self._world = world

    def reply(self, request):
        prompt = text_of(request["messages"])
        if shape := request.get("response_format", {}).get("json_schema"):
            return getattr(self, f"_{shape['name'].lower()}")(prompt, shape["schema"])
        if tools := [tool["function"]["name"] for tool in request.get("tools", [])]:
            turn = sum(message["role"] == "assistant" for message in request["messages"])
            return self._delegate(turn) if "ConductResearch" in tools else self._search(request["messages"], turn)
        return self._free_text(prompt)

    # Rumbo

    def _reportplan(self, prompt, schema):
        count = int(re.search(r"up to (\d+) searches", prompt)[1])
        sections = [
            {"title": title, "description": purpose, "queries": section.queries(count)}
            for title, purpose, section in self._plan()
            if section  # Its prompt says that it adds the summary and the conclusion itself.
        ]
        return Reply({"title": "Python's modules in practice", "sections": sections})

    def _sectiontext(self, prompt, schema):
        researched = "unanswered" in schema["properties"]
        words = min(SECTION_WORDS if researched else CLOSING_WORDS, int(re.search(r"at most (\d+) words", prompt)[1]))
        sources = re.findall(r'<source id="(\w+)"[^>]*>\n(.*?)</source>', prompt, re.DOTALL)
        sentences = [{"sources": [id_], "text": text} for id_, text in self._sentences(sources, words)]
        paragraphs = [sentences[start : start + 5] for start in range(0, len(sentences), 5)]
        more = {
            name: value for name, value in {"table": None, "unanswered": []}.items() if name in schema["properties"]
        }
        return Reply({"paragraphs": paragraphs} | more, writes=researched)

    def _grade(self, prompt, schema):
        verdicts = {name: "supported" for name in schema["properties"] if name[1:].isdigit()}
        if "complete" not in schema["properties"]:
            return Reply(verdicts)
        fails = self._fails(re.search(r"^Section: (.*)", prompt, re.MULTILINE)[1])
        missing = [{"query": each, "question": f"{each}?"} for each in self._world.failing.follow_ups if fails]
        return Reply({"complete": not fails, "missing": missing} | verdicts)

    def _rewrites(self, prompt, schema):
        """A sentence that Rumbo's own check refused is written again at its full length."""
        found = re.findall(r'<sentence id="(\w+)" cites="(\w+)[^>]*>(.*?)</sentence>', prompt, re.DOTALL)
        return Reply({name: {"sources": [id_], "text": text.replace(", ", ": ", 1)} for name, id_, text in found})

    # open-deep-research: plan and approve

    def _queries(self, prompt, schema):
        count = int(re.search(r"generate (\d+) (?:web )?search queries", prompt)[1])
        section = self._section_in(tagged("Section topic", prompt))
        queries = (
            section.queries(count) if section else [self._world.topic, *self._world.sections[0].queries(count - 1)]
        )
        return Reply({"queries": [{"search_query": each} for each in queries]})

    def _sections(self, prompt, schema):
        sections = [
            {"name": title, "description": purpose, "research": bool(section), "content": ""}
            for title, purpose, section in self._plan()
        ]
        return Reply({"sections": sections})

    def _feedback(self, prompt, schema):
        fails = self._fails(tagged("section topic", prompt)) and "(revised)" not in tagged("section content", prompt)
        queries = [{"search_query": each} for each in self._world.failing.follow_ups if fails]
        return Reply({"grade": "fail" if fails else "pass", "follow_up_queries": queries})

    # open-deep-research: supervisor

    def _clarifywithuser(self, prompt, schema):
        return Reply({"need_clarification": False, "question": "", "verification": "I will start the research now."})

    def _researchquestion(self, prompt, schema):
        return Reply(
            {"research_brief": " ".join([self._world.topic, *(each.purpose for each in self._world.sections)])}
        )

    def _delegate(self, turn):
        briefs = [("ConductResearch", {"research_topic": each.purpose}) for each in self._world.sections]
        return Reply(calls=[("ResearchComplete", {})] if turn else briefs)

    def _search(self, messages, turn):
        """The queries that Rumbo is given at its greatest depth, in two rounds."""
        queries = self._section_in(messages[1]["content"]).queries(2 * NEEDED_QUERIES)
        wanted = queries[NEEDED_QUERIES * turn : NEEDED_QUERIES * (turn + 1)]
        return Reply(calls=[("tavily_search", {"queries": wanted}) if wanted else ("ResearchComplete", {})])

    def _summary(self, prompt, schema):
        return Reply(
            {"summary": self._condensed(tagged("webpage_content", prompt), PAGE_SUMMARY_WORDS), "key_excerpts": ""}
        )

    # Both peers' prompts for plain text

    def _free_text(self, prompt):
        world = self._world
        if "<Source material>" in prompt:
            revised = " (revised)" * bool(tagged("Existing section content (if populated)", prompt).strip())
            title = tagged("Section name", prompt).strip()
            text = self._prose(tagged("Source material", prompt), SECTION_WORDS)
            return Reply(f"## {title}{revised}\n\n{text}", writes=True)
        if "<Available report content>" in prompt:
            return Reply(self._prose(tagged("Available report content", prompt), CLOSING_WORDS))
        if "Please clean up these findings" in prompt:
            return Reply(self._condensed(prompt, NOTES_WORDS))
        if "agent_role_prompt" in prompt:
            return Reply({"server": "Engineer", "agent_role_prompt": "You write careful technical reports."})
        if "search queries to research the following task" in prompt:
            return Reply([query for section in world.sections for query in section.queries(NEEDED_QUERIES)])
        if "<Findings>" in prompt or "in a detailed report" in prompt:
            return Reply(self._prose(prompt, len(world.sections) * SECTION_WORDS + 2 * CLOSING_WORDS), writes=True)
        raise ValueError(f"The stand-in has no rule for this prompt: {prompt[:300]}")

    # The rules that all share

    def _plan(self):
        researched = [(each.title, each.purpose, each) for each in self._world.sections]
        summary = ("Summary", "The answer and the main findings.", None)
        return [summary, *researched, ("Conclusion", "What the team should do.", None)]

    def _section_in(self, text):
        return next((each for each in self._world.sections if each.purpose in text or each.title in text), None)

    def _fails(self, text):
        return self._section_in(text) is self._world.failing

    def _sentences(self, sources, words):
        """Sentences of the sources, planted facts first, each reworded so that it is no mere quotation."""
        found = {text: id_ for id_, source in sources for text in _SENTENCE.findall(" ".join(source.split()))}
        written = []
        ordered = sorted(found, key=lambda text: not self._world.facts_in(text))
        for text, lead_in in zip(ordered, cycle(_LEAD_INS), strict=False):
            if words <= 0:
                break
            written.append((found[text], f"{lead_in} {text[0].lower()}{text[1:]}"))
            words -= len(written[-1][1].split())
        return written

    def _prose(self, source, words):
        """With numbered citations and their list, as the peers' prompts ask, where the text names its pages."""
        first, *pages = re.split(r"--- SOURCE \d+: (.*) ---\nURL: (\S+)", source)
        named = [(f"{title}: {url}", text) for title, url, text in zip(*[iter(pages)] * 3, strict=True)]
        sentences = self._sentences(named or [("", first)], words)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(name for name, _ in sentences), 1)}
        listed = "".join(f"\n[{number}] {name}" for name, number in numbers.items() if name)
        return " ".join(f"{text} [{numbers[name]}]" for name, text in sentences) + (
            listed and f"\n\n### Sources{listed}"
        )

    def _condensed(self, source, words):
        facts = " ".join(self._world.facts[figure] for figure in sorted(self._world.facts_in(source)))
        return " ".join([facts, *source.split()[: max(0, words - len(facts.split()))]])


def tagged(name, prompt):
    found = re.findall(rf"<{re.escape(name)}>(.*?)</{re.escape(name)}>", prompt, re.DOTALL)
    return max(found, key=len, default="")


def text_of(messages):
    def parts(message):
        content = message.get("content") or ""
        yield content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        yield from (json.dumps(call["function"], ensure_ascii=False) for call in message.get("tool_calls", []))

    return "\n".join(part for message in messages for part in parts(message))
