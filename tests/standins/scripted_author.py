"""A model that plans, writes and grades by rule, from what each request shows it."""

import re

from rumbo.language.sentences import split_sentences
from rumbo.language.words import terms


def section(title, query=""):
    return {"title": title, "description": f"About {title}.", "queries": [query] if query else []}


def sentence(text, *sources):
    return {"sources": list(sources), "text": text}


def text_of(*sentences, table=None, unanswered=()):
    paragraphs = [list(sentences)] if sentences else []
    return {"paragraphs": paragraphs, "table": table, "unanswered": list(unanswered)}


def sources_in(request):
    return dict(re.findall(r'<source id="(\w+)"[^>]*>\n(.*?)\n</source>', request.user, re.DOTALL))


def source_with(request, words):
    return next(id for id, text in sources_in(request).items() if words in text)


def sentences_in(request):
    return dict(re.findall(r'<sentence id="(\w+)"[^>]*>(.*?)</sentence>', request.user, re.DOTALL))


def kind_of(request):
    return request.schema["title"]


def title_in(request):
    found = re.search(r"^(?:Your section|Section): (.*)$", request.user, re.MULTILINE)
    return found and found[1]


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
        fields = request.schema["properties"]
        match kind_of(request):
            case "ReportPlan":
                return {"title": "A report", "sections": self.sections}
            case "SectionText":
                return self._write(request)
            case "Grade":
                return dict.fromkeys(sentences_in(request), "supported") | {"complete": True, "missing": []}
            case "Rewrites":
                return dict.fromkeys(fields, sentence(""))
            case "WebQueries":
                topic = re.search(r"^Topic: (.*)$", request.user, re.MULTILINE)[1]
                return {name: [f"{topic} news"] for name in fields}
        return {"ready": True}

    def _write(self, request):
        """The sentences most like the section's title, lightly reworded."""
        title = title_in(request)
        found = [(id, each) for id, text in sources_in(request).items() for each in split_sentences(text, "en")]
        if "unanswered" not in request.schema["properties"]:
            id, text = found[0 if title.lower().startswith(("summary", "resumen")) else -1]
            return text_of(sentence(f"Taking everything together, briefly, {text[0].lower()}{text[1:]}", id))
        purpose = re.search(r"^Its purpose: (.*)$", request.user, re.MULTILINE)
        wanted = set(terms(f"{title} {purpose[1] if purpose else ''}", "en"))
        best = [(id, text) for id, text in found if wanted & set(terms(text, "en"))] or found
        return text_of(*(sentence(f"Notably, {text[0].lower()}{text[1:]}", id) for id, text in best[:2]))
