"""The wording of company accounts, which differs between those who ask about them and those who publish them."""

import re

from rumbo.language.words import words

_STATEMENTS = {
    "balance": r"balance sheets?|statements? of financial (?:position|condition)"
    r"|balances? (?:de situacion|consolidados?)",
    "income": r"(?<!comprehensive )(?:income|earnings) statements?"
    r"|statements? of (?:consolidated )?(?:income|operations|earnings)"
    r"|\bp l\b|profit (?:and|or) loss|perdidas y ganancias|(?:cuenta|estado) de resultados",
    "cash": r"cash ?flows? statements?|statements? of (?:consolidated )?cash ?flows?|estado de flujos de efectivo",
    "equity": r"equity statements?|statements? of (?:\w+ ){0,3}equity|cambios en el patrimonio",
}
_STATEMENT_NAMES = {kind: re.compile(names) for kind, names in _STATEMENTS.items()}
# What is asked for, and the lines of the accounts that have it.
_LINES = {
    r"cogs|cost of goods sold": "cost of sales, cost of revenue",
    r"capex|capital expenditures?|capital spending": "capital expenditures, purchases of property and equipment",
    r"pp&n?e|ppn?e|fixed assets?": "property, plant and equipment",
    r"sg&a": "selling, general and administrative",
    r"r&d": "research and development",
    r"d&a": "depreciation and amortization",
    r"ebitda": "operating income, depreciation and amortization",
    r"ebit|operating margins?": "operating income",
    r"gross margins?": "gross profit",
    r"eps": "earnings per share",
    r"fcf|free cash ?flows?": "net cash provided by operating activities, purchases of property and equipment",
    r"cfo(?= ratio)|operating cash ?flows?"
    r"|cash (?:flows? )?from operations": "net cash provided by operating activities",
    r"working capital|(?:current|quick) ratio": "total current assets, total current liabilities",
    r"top ?line": "revenue, net sales",
}
_ASKED = {re.compile(rf"\b(?:{asked})\b", re.IGNORECASE): lines for asked, lines in _LINES.items()}


def statements_in(text: str) -> list[str]:
    """The financial statements that a question or a heading names, by whichever of their names."""
    folded = " ".join(words(text))
    return [kind for kind, names in _STATEMENT_NAMES.items() if names.search(folded)]


def with_lines_of_accounts(query: str) -> str:
    """The query, and after it the words that accounts print for its abbreviations and measures."""
    return ". ".join([query, *(lines for asked, lines in _ASKED.items() if asked.search(query))])
