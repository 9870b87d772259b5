"""A model that fills in a batch's table by reading the prompt, for ModelServer."""

import re

from tests.standins.scripted_author import sentences_in

PRICE = {"name": "Price", "description": "The yearly price.", "kind": "extracted", "choices": [], "keywords": ["price"]}
RISK = {"name": "Risk", "description": "How risky.", "kind": "judged", "choices": ["high", "low"], "keywords": []}
CARD = {"name": "Card", "description": "One sentence.", "kind": "written", "choices": [], "keywords": []}


def kind_of(request):
    return request.schema["title"]


class ScriptedClerk:
    """`rules` come first: each takes a request and gives a reply, the entries to change in a row, or None."""

    def __init__(self, columns=(PRICE, RISK)):
        self.columns, self.remarks, self.rules = list(columns), [], []

    def on(self, kind, text=""):
        def add(rule):
            self.rules.append(
                lambda request: rule(request) if kind_of(request) == kind and text in request.user else None
            )
            return rule

        return add

    def __call__(self, request):
        given = next(filter(None, (rule(request) for rule in self.rules)), None)
        if kind_of(request) == "Row" and isinstance(given or {}, dict):
            entries = self._row(request) | (given or {})
            return {key: entries.get(key, {"quote": None, "value": None}) for key in request.schema["properties"]}
        return given or getattr(self, f"_{kind_of(request).lower()}")(request)

    def _columns(self, request):
        keys = request.schema["properties"]
        if "columns" not in keys:
            return dict(zip(keys, self.columns, strict=False))
        return {"columns": self.columns} | ({"guidance": ""} if "guidance" in keys else {})

    def _row(self, request):
        price = re.search(r"The price is ([\d,]+ euros)[^.\n]*\.?", request.user)
        return {
            "price": {"quote": price and price[0], "value": price and price[1]},
            "risk": {"reason": "Going by its terms.", "value": "high" if "penalty" in request.user else "low"},
            "card": "A supply contract.",
        }

    def _kind(self, request):
        *names, other = request.schema["properties"]["kind"]["enum"]
        return {"kind": next((name for name in names if name in request.user), other)}

    def _remarks(self, request):
        return {"remarks": self.remarks}

    def _grade(self, request):
        return dict.fromkeys(sentences_in(request), "supported")
