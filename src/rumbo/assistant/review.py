"""Rules over a turn's deeds: what was asked for and not done, and what is only repeated."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz import fuzz

from rumbo.assistant.logbook import Deed
from rumbo.assistant.messages import RECORD_ID, Said
from rumbo.language.words import words
from rumbo.project.names import telling_words
from rumbo.tools.tool import Call, Json

_LIKE = 80
_CLAUSE_END = re.compile(r"[,;.&+\n]|\b(?:and|also|then|plus|y|e|también|luego)\b", re.IGNORECASE)
_SUGGESTED = re.compile(r"[“«]([^”»]+)[”»]\?")


def refused(deeds: Sequence[Deed], request: str) -> list[Deed]:
    """The writes that failed and that nothing later tried again. If the retry failed too, it stands for both."""
    writes = [deed for deed in deeds if deed.nature != "read"]
    reads = [deed for deed in deeds if deed.nature == "read"]
    failures = [deed for deed in writes if deed.problem]
    # One record is not two things that were asked for in the same breath.
    spent = {(later.number, deed.after) for deed in failures for later in writes if _retries(later, deed)}
    left = []
    for deed in (each for each in failures if not any(_retries(later, each) for later in writes)):
        unspent = (later for later in writes if (later.number, deed.after) not in spent)
        if found := next((later for later in unspent if _finds(later, deed, request, reads)), None):
            spent.add((found.number, deed.after))
        else:
            left.append(deed)
    return left


def done_already(deeds: Sequence[Deed], call: Call) -> Deed | None:
    """The same write, if it may have acted and what it wrote has not been changed again."""
    changed_since: set[str] = set()
    for deed in reversed(deeds):
        if deed.nature != "read" and (deed.uncertain or not deed.problem):
            if _key(deed.call.tool, deed.call.arguments) == _key(call.tool, call.arguments):
                return None if changed_since & deed.touched.keys() else deed
            changed_since |= deed.touched.keys()
    return None


def repetitions(messages: Sequence[Said]) -> int:
    """How often the model has made the latest calls, counting the one that it has made least."""
    steps = [[_key(c["name"], c["args"]) for c in said.get("calls", [])] for said in messages]
    counts: Counter[str] = Counter()
    latest = 0
    for calls in filter(None, steps):
        if not counts.keys() & calls:
            counts = Counter(dict.fromkeys(counts, 1))  # Something new was tried, so looking again may be useful.
        counts.update(set(calls))
        latest = min(counts[call] for call in calls)
    return latest


def _key(tool: str, arguments: Json) -> str:
    return json.dumps([tool, arguments], sort_keys=True)


def _retries(later: Deed, failed: Deed) -> bool:
    """Whether the later call, made knowing of the failure, does the same to the same thing. In doubt it does not."""
    if not _follows_up(later, failed):
        return False
    if later.subject in failed.candidates:
        return True
    if ids := set(RECORD_ID.findall(failed.subject)):
        return ids <= {*later.touched, *RECORD_ID.findall(later.subject)}
    names = [later.subject, *later.touched.values()]
    missing = _missing(_telling(failed, failed.subject), words(" ".join(names)))
    return not missing or (not _tells_apart(missing) and bool({*_SUGGESTED.findall(failed.problem or "")} & {*names}))


def _finds(later: Deed, failed: Deed, request: str, reads: Sequence[Deed]) -> bool:
    """Whether the later call acts on what the failed one could not find by name: "the permit" is "Licence application".

    It does not if the person named the later record besides, as in "finish the oven order and the oven install".
    """
    if failed.code != f"unknown_{_family(failed)}" or not _follows_up(later, failed) or later.call.tool.endswith("add"):
        return False
    sought, asked = _telling(failed, failed.subject), words(request)
    found = _telling(failed, later.touched.get(later.subject) or next(iter(later.touched.values()), later.subject))
    missing, others = _missing(sought, found), _missing(found, sought)
    clauses = sorted(map(words, _CLAUSE_END.split(request)), key=lambda clause: len(_missing(sought, clause)))
    if later.subject in RECORD_ID.findall(request) or any(word in clause for clause in clauses[1:] for word in others):
        return False
    if _tells_apart(missing) and _tells_apart(others):
        return False
    looked_up = any(failed.number < read.number <= later.after for read in reads)
    return missing != sought or (looked_up and not _missing(sought, asked) and _intent(later) == _intent(failed))


def _follows_up(later: Deed, failed: Deed) -> bool:
    tool, tried = later.call.tool, failed.call.tool
    in_its_place = _family(later) == _family(failed) and "add" in {tool[-3:], tried[-3:]}
    return later.after >= failed.number and (tool == tried or in_its_place or _intent(later) == _intent(failed))


def _intent(deed: Deed) -> tuple[str, set[str]]:
    """The tool and the arguments that it sets. A task can be finished with either of two."""
    if deed.call.tool == "task_edit" and deed.call.arguments.get("status") == "done":
        return "task_done", set()
    return deed.call.tool, {name for name, value in deed.call.arguments.items() if value != deed.subject} - {"force"}


def _family(deed: Deed) -> str:
    return deed.call.tool.partition("_")[0]


def _telling(deed: Deed, phrase: str) -> list[str]:
    return telling_words(phrase, _family(deed).capitalize())


def _missing(wanted: Sequence[str], among: Sequence[str]) -> list[str]:
    return [word for word in wanted if not any(_is_like(word, other) for other in among)]


def _tells_apart(some: Sequence[str]) -> bool:
    """ "Phase 1" is suggested for "Phase 2", and yet is another thing."""
    return any(len(word) == 1 or not word.isalpha() for word in some)


def _is_like(word: str, other: str) -> bool:
    return word == other or (word.isalpha() and fuzz.ratio(word, other) >= _LIKE)
