"""A model that plans, reads, writes and grades by rule, from what each request shows it."""

import re

from rumbo.language.sentences import split_sentences
from rumbo.language.words import terms
from tests.standins.model_exchange import Reply, ToolCall


def section(title, query=""):
    return {"title": title, "description": f"About {title}.", "queries": [query] if query else []}


def calls(*pairs):
    """A reply that calls tools, each given as its name and its arguments."""
    return Reply(calls=[ToolCall(name, arguments) for name, arguments in pairs])


def edit(*pairs):
    return calls(("edit", {"replacements": [{"old": old, "new": new} for old, new in pairs]}))


def shown_to(request):
    return "\n".join(each["content"] for each in request.messages if each["role"] != "assistant")


def sources_in(request):
    return dict(re.findall(r'<source id="(\w+)"[^>]*>\n(.*?)\n</source>', shown_to(request), re.DOTALL))


def source_with(request, words):
    return next(id for id, text in sources_in(request).items() if words in text)


def sentences_in(request):
    return dict(re.findall(r'<sentence id="(\w+)"[^>]*>(.*?)</sentence>', request.user, re.DOTALL))


def is_research(request):
    """Whether a request with no schema is a reader's or a writer's, and not the assistant's."""
    return "\nThe reader's question: " in request.user


def kind_of(request):
    """A schema's title; or Read, Write, Revise, Repair, LastReading or FollowUp, by what was last asked for."""
    if request.schema:
        return request.schema["title"]
    if request.system.startswith("You are a researcher"):
        return "Read"
    for asked in (each["content"] for each in reversed(request.messages[1:]) if each["role"] == "user"):
        if "Read it once more" in asked:
            return "LastReading"
        if "These failed the check" in asked:
            return "Repair"
    if "The follow-up question:" in request.user:
        return "FollowUp"
    return "Revise" if "The report exists" in request.user else "Write"


def title_in(request):
    found = re.search(r"^(?:Your section|Section): (.*)$", request.user, re.MULTILINE)
    return found and found[1]


def manuscript_in(request):
    return re.findall(r"<draft>\n(.*?)\n</draft>", request.user, re.DOTALL)[-1]


class ScriptedAuthor:
    """`on(kind, title)` replaces one answer. Its function may return None to leave a request to the usual rule."""

    def __init__(self, sections):
        self.sections = list(sections)
        self._overrides = []

    def on(self, kind, title=None):
        def register(answer):
            self._overrides.insert(0, (kind, title, answer))
            return answer

        return register

    def __call__(self, request):
        for kind, title, answer in self._overrides:
            applies = kind in (kind_of(request), "*") and title in (None, title_in(request))
            if applies and (reply := answer(request)) is not None:
                return reply
        return self.usual(request)

    def usual(self, request):
        match kind_of(request):
            case "ReportPlan":
                return {"title": "A report", "sections": self.sections}
            case "Read":
                return self._read(request)
            case "Review":
                return {"missing": []}
            case "Write" | "Revise":
                return self._write(request)
            case "Repair" | "LastReading":
                return "Done."
            case "FollowUp":
                question = request.user.rpartition("The follow-up question: ")[2]
                return " ".join(_reworded("Notably", *each) for each in _most_like(question, request))
            case "Grade":
                return {"faults": []} | dict.fromkeys(sentences_in(request), "supported")
            case "WebQueries":
                topic = re.search(r"^Topic: (.*)$", request.user, re.MULTILINE)[1]
                return {name: [f"{topic} news"] for name in request.schema["properties"]}
        return {"ready": True}

    def _read(self, request):
        """The sentences of the first search that are most like the section's title and purpose."""
        purpose = re.search(r"^Its purpose: (.*)$", request.user, re.MULTILINE)
        best = _most_like(f"{title_in(request)} {purpose[1] if purpose else ''}", request)
        return "\n".join(f"- {text} [{id}]" for text, id in best) or "NOT FOUND: anything on this"

    def _write(self, request):
        """Each section's findings, lightly reworded. One without research repeats the first or the last of all."""
        groups = re.findall(r"Findings for “(.*?)”:\n<draft>\n(.*?)\n</draft>", request.user, re.DOTALL)
        findings = [(title, re.findall(r"^- (.*) \[(.*)\]$", lines, re.MULTILINE)[:2]) for title, lines in groups]
        every = [each for _, some in findings for each in some] or _most_like("", request)
        outline = request.user.partition("\nOutline:\n")[2].partition("\nThe report exists")[0]
        parts = []
        for title in re.findall(r"^## (.*)$", outline, re.MULTILINE):
            if own := next((each for each in findings if each[0] == title), None):
                findings.remove(own)
                said = [_reworded("Notably", *each) for each in own[1]]
            else:
                said = [_reworded("Taking everything together, briefly", *every[-1 if parts else 0])] if every else []
            parts.append(f"## {title}\n\n{' '.join(said)}")
        return "\n\n".join(parts)


def _most_like(words, request):
    found = [(each, id) for id, text in sources_in(request).items() for each in split_sentences(text, "en")]
    wanted = set(terms(words, "en"))
    return ([(text, id) for text, id in found if wanted & set(terms(text, "en"))] or found)[:2]


def _reworded(opening, text, ids):
    return f"{opening}, {text[0].lower()}{text[1:].removesuffix('.')} [{ids}]."
