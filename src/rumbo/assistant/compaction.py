"""Folding old turns into the conversation's digest. A model sums up; code keeps the ids and what was left open."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import wrap

from pydantic import BaseModel

from rumbo.assistant.agent_model import AgentModel, ids_in, past_messages
from rumbo.assistant.context import TurnContext
from rumbo.assistant.messages import words_of_person
from rumbo.assistant.transcripts import Digest, PastTurn
from rumbo.assistant.turn import Turn
from rumbo.assistant.turn_summary import describe_turn
from rumbo.messages import Message, cut_short, one_line
from rumbo.models.errors import BadReply
from rumbo.models.gateway import Gateway
from rumbo.runs.repository import find_run
from rumbo.workflows.shared.prompts import Prompt, ask_about, render

_PROMPT = Path(__file__).parent / "prompts" / "compact.j2"
# Every call pays for the history, so it stays short even in a large window.
_MOST_HISTORY = 12_000
_LEAST_HISTORY = 600
_MOST_TURNS_KEPT = 6
_LONGEST_LINE = 300
_CHANGES_A_TURN = 8


class Summary(BaseModel):
    decisions: list[str]
    open_requests: list[str]
    facts: list[str]


def compact_if_long(context: TurnContext, agent_model: AgentModel, taken: int) -> str:
    """Leaves half the window, besides the tokens `taken`, for the turn's own work. Returns what hooks add."""
    digest = context.transcript.digest()
    turns = context.transcript.between(digest.through, context.run.record.id)
    most = max(min((agent_model.room() - taken) // 2, _MOST_HISTORY), _LEAST_HISTORY)
    if not turns or agent_model.size(past_messages(digest, turns)) <= most:
        return ""
    verdict = context.fire("PreCompact", trigger="auto", custom_instructions=None)
    if verdict.blocked:
        return ""
    context.run.begin("assistant", "Rumbo", Message("summing up earlier turns", "resumiendo los turnos anteriores"))
    cut = max(len(turns) - _MOST_TURNS_KEPT, 1)
    while cut < len(turns) and agent_model.size(past_messages(Digest(), turns[cut:])) > most // 3:
        cut += 1
    context.transcript.keep_digest(_compacted(context, digest, turns[:cut], most // 3, verdict.context))
    return context.fire("SessionStart", source="compact").context


def _compacted(context: TurnContext, digest: Digest, past: Sequence[PastTurn], tokens: int, focus: str) -> Digest:
    """The digest with those turns in it, in about that many tokens."""
    turns = [describe_turn(context.workspace, find_run(context.workspace.db, each.run)) for each in past]
    heard = [replace(turn, topic=words_of_person(each.messages)) for turn, each in zip(turns, past, strict=True)]
    letters = 3 * tokens
    saved = [line for turn in turns for line in _saved(turn)]
    unfinished = [_unfinished(turn) for turn in turns if turn.status != "done" or turn.not_done]
    spoken = [f"{said['content']} {said.get('calls')}" for t in past for said in t.messages if said["role"] != "tool"]
    return Digest(
        through=past[-1].number,
        summary=_summary(context.gateway, digest.summary, heard, letters // 2, focus),
        saved=_latest([*digest.saved, *saved], letters // 4),
        unfinished=_latest([*digest.unfinished, *unfinished], letters // 5),
        ids=_latest(ids_in([*digest.ids, *spoken]), letters // 10),
    )


def _summary(gateway: Gateway, summary: str, turns: Sequence[Turn], letters: int, focus: str) -> str:
    def prompt_for(some: Sequence[Turn]) -> Prompt:
        return render(_PROMPT, summary=summary, turns=some, words=letters // 8, focus=focus)

    turns = [part for turn in turns for part in _in_parts(turn, max(gateway.room("writer", 0), _LEAST_HISTORY))]
    while turns:
        try:
            reply, shown = ask_about(
                gateway, "writer", turns, prompt_for, lambda _: Summary, step="compact", output_tokens=letters // 2
            )
        except BadReply:  # The person's own words are the next best thing.
            share = max(letters // 2 // len(turns), _LONGEST_LINE)
            asked = _latest([f"Asked: {_ends(turn.topic, share)}" for turn in turns if turn.topic], letters // 2)
            return "\n".join([summary[: letters // 2], *asked]).strip()
        kinds = {"Open": reply.open_requests, "Decided": reply.decisions, "Fact": reply.facts}
        summary = "\n".join(f"{kind}: {_line(each)}" for kind, lines in kinds.items() for each in lines)[:letters]
        turns = turns[len(shown) :]
    return summary


def _in_parts(turn: Turn, letters: int) -> list[Turn]:
    """A turn too long for one call is summed up over several, so that none of it goes unread."""
    if len(turn.topic) + len(turn.answer) <= letters:
        return [turn]
    asked, answered = (wrap(text, letters, replace_whitespace=False) for text in (turn.topic, turn.answer))
    unsaved = replace(turn, topic="", answer="", changes=[])
    parts = [*(replace(unsaved, topic=each) for each in asked), *(replace(unsaved, answer=each) for each in answered)]
    return [*parts[:-1], replace(parts[-1], changes=turn.changes)]


def _saved(turn: Turn) -> list[str]:
    named = [f"{each.action} {each.id} “{each.name[:60]}”" for each in turn.changes if each.requested]
    started = [f"started run {run}" for run in turn.runs]
    return [f"{turn.change}: {', '.join(named[:_CHANGES_A_TURN])}"] * bool(named) + started


def _unfinished(turn: Turn) -> str:
    return f"“{_line(turn.topic)}” ({'refused in part' if turn.status == 'done' else 'not saved'})"


def _line(text: str) -> str:
    return cut_short(one_line(text), _LONGEST_LINE)


def _ends(text: str, letters: int) -> str:
    text = one_line(text)
    return text if len(text) <= letters else f"{text[: letters // 2]} [… cut …] {text[-letters // 2 :]}"


def _latest(lines: Sequence[str], letters: int) -> tuple[str, ...]:
    kept: list[str] = []
    for line in reversed(lines):
        letters -= len(line) + 1
        if letters < 0 and kept:
            break
        kept.append(line)
    return tuple(reversed(kept))
