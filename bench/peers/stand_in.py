"""A model that answers both systems by the same rules.

It plans the same sections, asks as many of the same queries as a prompt allows, writes the same number of words,
rewords what it cites, and sends the same section back once.
"""

import re
from itertools import cycle

from bench.peers.world import World
from rumbo.workflows.research.request import DEPTHS

SECTION_WORDS = 200
CLOSING_WORDS = 100
_SENTENCE = re.compile(r"[A-Z][a-z]* [^.<>\n]{50,220}\.(?=\s|$)")
_LEAD_INS = ("According to the manual,", "As documented,", "The sources say that", "It is stated that")


class StandIn:
    def __init__(self, world: World):
        self._world = world

    def reply(self, request):
        prompt = text_of(request["messages"])
        if shape := request.get("response_format", {}).get("json_schema"):
            return getattr(self, f"_{shape['name'].lower()}")(prompt, shape["schema"])
        if prompt.startswith("You are a researcher"):
            return self._findings(prompt)
        return self._report(prompt) if prompt.startswith("You are a senior analyst") else self._section(prompt)

    # Rumbo

    def _reportplan(self, prompt, schema):
        count = DEPTHS["standard"].queries
        sections = [
            {"title": title, "description": purpose, "queries": section.queries(count)}
            for title, purpose, section in self._plan()
            if section
        ]
        return {"title": "Python's modules in practice", "sections": sections}

    def _findings(self, prompt):
        sources = re.findall(r'<source id="(\w+)"[^>]*>\n(.*?)</source>', prompt, re.DOTALL)
        return "\n".join(f"- {text[:-1]} [{id_}]" for id_, text in self._sentences(sources, SECTION_WORDS))

    def _review(self, prompt, schema):
        fails = self._fails(re.search(r"^Section: (.*)", prompt, re.MULTILINE)[1])
        return {"missing": self._world.failing.follow_ups if fails else []}

    def _report(self, prompt):
        if "These failed the check" in prompt or "Read it once more" in prompt:
            return "Done."
        found = re.findall(r"Findings for “(.*?)”:\n<draft>\n(.*?)\n</draft>", prompt, re.DOTALL)
        said = {title: [f"{line[2:]}." for line in lines.splitlines()] for title, lines in found}
        sections = {"Answer": [each for some in said.values() for each in some[:2]]} | said
        return "\n\n".join(f"## {title}\n\n{' '.join(some)}" for title, some in sections.items())

    def _grade(self, prompt, schema):
        return {"faults": []} | {name: "supported" for name in schema["properties"] if name[1:].isdigit()}

    # open-deep-research

    def _queries(self, prompt, schema):
        count = int(re.search(r"generate (\d+) (?:web )?search queries", prompt)[1])
        section = self._section_in(tagged("Section topic", prompt))
        queries = (
            section.queries(count) if section else [self._world.topic, *self._world.sections[0].queries(count - 1)]
        )
        return {"queries": [{"search_query": each} for each in queries]}

    def _sections(self, prompt, schema):
        sections = [
            {"name": title, "description": purpose, "research": bool(section), "content": ""}
            for title, purpose, section in self._plan()
        ]
        return {"sections": sections}

    def _feedback(self, prompt, schema):
        fails = self._fails(tagged("section topic", prompt)) and "(revised)" not in tagged("section content", prompt)
        queries = [{"search_query": each} for each in self._world.failing.follow_ups if fails]
        return {"grade": "fail" if fails else "pass", "follow_up_queries": queries}

    def _section(self, prompt):
        if "<Available report content>" in prompt:
            return self._prose(tagged("Available report content", prompt), CLOSING_WORDS)
        revised = " (revised)" * bool(tagged("Existing section content (if populated)", prompt).strip())
        text = self._prose(tagged("Source material", prompt), SECTION_WORDS)
        return f"## {tagged('Section name', prompt).strip()}{revised}\n\n{text}"

    # The rules that both share

    def _plan(self):
        researched = [(each.title, each.purpose, each) for each in self._world.sections]
        summary = ("Summary", "The answer and the main findings.", None)
        return [summary, *researched, ("Conclusion", "What the team should do.", None)]

    def _section_in(self, text):
        return next((each for each in self._world.sections if each.purpose in text or each.title in text), None)

    def _fails(self, text):
        return self._section_in(text) is self._world.failing

    def _sentences(self, sources, words):
        """Sentences of the sources, each reworded so that it is no mere quotation."""
        found = {text: id_ for id_, source in sources for text in _SENTENCE.findall(" ".join(source.split()))}
        written = []
        for text, lead_in in zip(found, cycle(_LEAD_INS), strict=False):
            if words <= 0:
                break
            written.append((found[text], f"{lead_in} {text[0].lower()}{text[1:]}"))
            words -= len(written[-1][1].split())
        return written

    def _prose(self, source, words):
        """With numbered citations and their list, as the peer's prompts ask, where the text names its pages."""
        first, *pages = re.split(r"--- SOURCE \d+: (.*) ---\nURL: (\S+)", source)
        named = [(f"{title}: {url}", text) for title, url, text in zip(*[iter(pages)] * 3, strict=True)]
        sentences = self._sentences(named or [("", first)], words)
        numbers = {name: number for number, name in enumerate(dict.fromkeys(name for name, _ in sentences), 1)}
        listed = "".join(f"\n[{number}] {name}" for name, number in numbers.items() if name)
        return " ".join(f"{text} [{numbers[name]}]" for name, text in sentences) + (
            listed and f"\n\n### Sources{listed}"
        )


def tagged(name, prompt):
    found = re.findall(rf"<{re.escape(name)}>(.*?)</{re.escape(name)}>", prompt, re.DOTALL)
    return max(found, key=len, default="")


def text_of(messages):
    return "\n".join(message["content"] for message in messages)
