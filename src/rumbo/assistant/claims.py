"""Noticing an answer that says that something was done, in English or Spanish."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rumbo.assistant.messages import RECORD_ID
from rumbo.assistant.tool_log import ToolCallRecord
from rumbo.language.words import fold
from rumbo.operations.project.results import ChangeInfo

Act = Literal["change", "removal", "creation", "assignment", "completion"]

_REMOVED = "deleted|removed|erased|cancell?ed|dropped|cleared|forgotten"
_CHANGED = (
    "added|created|scheduled|rescheduled|booked|assigned|reassigned|moved|updated|changed|renamed|marked|set|saved|"
    "completed|closed|postponed|undone|undid|reverted|sent|synced|imported|noted|made|put|applied|recorded|logged|"
    "entered|registered|linked|shifted|extended|shortened|edited|appended|pinned|invited|tagged|reopened"
)
_QUITADO = "(?:borr|elimin|quit|cancel|anul|olvid)"
_CAMBIADO = (
    "(?:cre|program|reprogram|agend|reserv|asign|reasign|actualiz|cambi|renombr|marc|guard|complet|cerr|aplaz|"
    "envi|sincroniz|import|anot|apunt|agreg|modific|aplic|registr|vincul|adelant|retras|alarg|acort|edit|invit|fij)"
)
_REMOVED_ES = f"{_QUITADO}ad[oa]"
_CHANGED_ES = f"{_CAMBIADO}ad[oa]|anadid[oa]|movid[oa]|puest[oa]|pospuest[oa]|deshech[oa]|hecho"


class _ClaimPatterns:
    """The ways to claim that something was just done. "It is assigned to Ana" only tells how things stand.

    A bare "Assigned to Ana" is a claim if it opens the answer, and further down a line of some list.
    """

    def __init__(self, english: str, spanish: str, stems: str, preterites: str, alone: str = "(?!)") -> None:
        anywhere = [
            r"\b(?:i(?:'ve| have)?|(?:has|have) been|(?:is|are) now|successfully)"
            rf"(?: \w+ly| just| also| now)? (?:{english})\b",
            rf"(?:\b(?:he|hemos|se han?|han? sido|han? quedado|quedo|quedaron)|^ya estan?) (?:{spanish})s?\b",
            rf"\b(?:{preterites})\b(?![^,]*\?)|\bacabo de {stems}ar",
        ]
        opening = [
            rf"^[\s*✅✓¡]*(?:(?:task|event|meeting|reminder) )?(?:{english})\b(?!:| (?:on|by|tasks|events)\b)",
            rf"^[\s*✅✓¡]*(?:(?:tarea|evento|reunion|recordatorio) )?(?:{spanish})\b(?!:| por\b)",
            rf"^[\s*✅✓¡]*(?:{alone})\s*(?:[.!,—]|$)",
        ]
        self.besides = re.compile(rf"\b(?:and|y)(?: also| then| tambien)? (?:{english}|(?:{spanish})s?)\b")
        self.anywhere = re.compile("|".join(anywhere))
        self.opening = re.compile("|".join([*anywhere, *opening]))


_CLAIM_PATTERNS: dict[Act, _ClaimPatterns] = {
    "change": _ClaimPatterns(
        _CHANGED,
        _CHANGED_ES,
        _CAMBIADO,
        "anadi|agregue|movi|puse|asigne|agende|actualice|deshice|anote|apunte|registre",
        alone="done|all set|all done|listo|hecho",
    ),
    "removal": _ClaimPatterns(_REMOVED, _REMOVED_ES, _QUITADO, "borre|elimine|quite|cancele"),
    "creation": _ClaimPatterns(
        r"created(?! a (?:dependency|link))", "cread[oa](?! (?:una|la) dependencia)", "cre", "(?!)"
    ),
    "assignment": _ClaimPatterns("(?:re)?assigned", "(?:re)?asignad[oa]", "(?:re)?asign", "asigne"),
    "completion": _ClaimPatterns(
        r"completed|marked .{0,80}as (?:done|completed?|finished)",
        r"completad[oa]|marcad[oa] .{0,80}como (?:hech|terminad|completad)[oa]",
        "complet",
        "(?!)",
    ),
}
_NOT_A_CLAIM = re.compile(r"\b(?:no|not|nothing|never|none|if|once|when|nada|ningun\w*|si|que|cuando)\b|n't\b")
_OF_THE_PAST = re.compile(r"\b(?:earlier|previously|yesterday|antes(?! de)|anteriormente|ayer)\b")
_TROUBLE = re.compile(r"\b(?:no|not|cannot|unable|failed|refused|but|pero|sin embargo|fallo|imposible)\b|n't\b")
_ANY_ACTION = re.compile(
    r"\b(?:i(?:'ve| have)?|we(?:'ve| have)|(?:has|have) been|(?:is|are) now)(?: \w+ly| just| also| now| already)? "
    r"(?!(?:check|look|search|review|notic|need|ask|tri|list|assum|want|prepar|draft|propos|stag|wait)ed\b)"
    r"(?:\w{2,}ed|done|gave|took|wrote|written|given|taken|kept|split)\b"
    r"|\b(?:he|hemos|se han?|han? sido|han? quedado|ya estan?|quedan?) "
    r"(?!(?:encontr|busc|mir|revis|comprob|consult|intent|prepar|interpret)ad|(?:pod|le|entend)id)\w+[ai]d[oa]s?\b"
)
_QUESTION = re.compile(
    r"(?:[,;:—–]| -| but| pero)\s+(?:but |so |and )?"
    r"((?:which|who|what|when|where|how|should|shall|do|did|does|would|could|can|is|are)\b.*\?\W*)$|(¿.*)",
    re.IGNORECASE | re.DOTALL,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=\n)")
_CLAUSE_END = re.compile(r";| but | pero |^(?:si|no problem|no worries),")


@dataclass(frozen=True)
class Done:
    """The kinds of thing that a turn did, and the records that its changes name. With no ids, any may be meant."""

    acts: Collection[Act] = ()
    ids: Collection[str] = ()


def done_by(changes: Sequence[ChangeInfo], entries: Sequence[ToolCallRecord]) -> Done:
    direct = [entry for entry in entries if entry.nature == "direct" and not entry.problem]
    if any(not entry.run for entry in direct):  # An outside server's tool may have done anything.
        return Done(_CLAIM_PATTERNS)
    happened: dict[Act, bool] = {
        "change": bool(changes or direct),
        "removal": any(map(_takes_away, changes)),
        "creation": bool(direct) or any(each.action == "added" for each in changes),
        # A priority, a date or a duration can be "assigned" too, but not by booking a meeting.
        "assignment": any(each.kind == "task" or each.action == "changed" for each in changes),
        "completion": any(each.after.get("status") == "done" for each in changes),
    }
    named = RECORD_ID.findall(" ".join(f"{each.id} {each.before} {each.after}" for each in changes))
    return Done([act for act, so in happened.items() if so], set(named))


def unfounded_claims(answer: str, done: Done) -> list[str]:
    """The sentences that tell of a kind of change that was not made, or only of records that were not changed."""
    claims: list[str] = []
    opens = True
    for sentence in _SENTENCE_END.split(answer):
        is_claim = _is_unfounded(sentence, opens, done)
        claims += [sentence] * is_claim
        opens = opens and (is_claim or (len(sentence.split()) <= 2 and not sentence.rstrip().endswith(":")))
    return claims


def claimed_actions(answer: str) -> list[str]:
    """The sentences that tell of anything done, whatever the verb: none is true while the turn waits."""
    texts = {sentence: fold(sentence.replace("’", "'")) for sentence in _SENTENCE_END.split(answer)}
    return [
        sentence
        for sentence, text in texts.items()
        if not _OF_THE_PAST.search(text) and any(_affirms(_ANY_ACTION, clause) for clause in _CLAUSE_END.split(text))
    ]


def admits_trouble(answer: str) -> bool:
    return bool(_TROUBLE.search(fold(answer.replace("’", "'"))))


def without(answer: str, sentences: Collection[str]) -> str:
    """A question that ends one of those sentences stays."""
    return "".join(_question_in(each) if each in sentences else each for each in _SENTENCE_END.split(answer)).strip()


def _question_in(sentence: str) -> str:
    question = found[1] or found[2] if (found := _QUESTION.search(sentence)) else ""
    return re.sub(r"\w", lambda letter: letter[0].upper(), f" {question}", count=1) if question else ""


def _is_unfounded(sentence: str, opens: bool, done: Done) -> bool:
    text = fold(sentence.replace("’", "'")).strip()
    if _OF_THE_PAST.search(text):
        return False
    for clause in _CLAUSE_END.split(text):
        if told := {
            d for d, each in _CLAIM_PATTERNS.items() if _affirms(each.opening if opens else each.anywhere, clause)
        }:
            told |= {act for act, each in _CLAIM_PATTERNS.items() if _affirms(each.besides, clause)}
            ids = {each for each in RECORD_ID.findall(clause) if each[0] in "te"}
            if not told <= {*done.acts} or (ids and done.ids and ids.isdisjoint(done.ids)):
                return True
    return False


def _affirms(pattern: re.Pattern[str], clause: str) -> bool:
    match = pattern.search(clause)
    return bool(match and not _NOT_A_CLAIM.search(clause[: match.start()]))


def _takes_away(change: ChangeInfo) -> bool:
    """Taking someone off a meeting, or cancelling one day of a series, is an edit in the journal."""

    def shrinks(before: Any, after: Any) -> bool:
        return any(each not in after for each in before) if isinstance(before, list | dict) else before and not after

    if change.action != "changed":
        return change.action == "removed"
    ends = change.after.get("status") == "cancelled" or bool(change.after.keys() & {"skipped", "repeat", "text"})
    return ends or any(shrinks(before, change.after[key]) for key, before in change.before.items())
