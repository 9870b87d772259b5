"""Comments on tasks: finding their links and @mentions, and reading them under people's current names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rumbo.errors import RumboError
from rumbo.language.words import STOP_WORDS, words
from rumbo.project.actors import Actor
from rumbo.project.names import checked, name_key
from rumbo.project.records import Comment, Mention, Person, Task
from rumbo.project.state import State

LONGEST_COMMENT = 10_000

_LONGEST_EXCERPT, _MOST_NAME_WORDS = 60, 8
# Only schemes that can run nothing. It is slow to compile, and most commands never use it.
_LINK = r"(?i:(?<![\w/.@-])(?:https?://|mailto:|www\.)[^\s<>\"“”«»]+)"
# What comes before the @ of an e-mail address is part of it.
_AT = re.compile(r"(?<![\w.+%=/@-])@(?=[^\W\d_])(?![\w.-]{1,64}@)")
_NAME_WORD = re.compile(r"(?:[-'’. ]|[.,] )?\w+")


class Piece(NamedTuple):
    """A stretch of a comment: plain, a link to `address`, or a mention."""

    text: str
    address: str | None = None
    is_mention: bool = False


class Written(NamedTuple):
    """`unclear` has each @name that means nobody or several people, with their names."""

    excerpt: str
    text: str
    mentions: tuple[Mention, ...]
    unclear: dict[str, list[str]]


def read_comment(typed: str, people: Mapping[str, Person]) -> Written:
    text = unicodedata.normalize("NFC", checked(typed)).replace("\r\n", "\n")
    if not text:
        raise RumboError("bad_value", "A comment cannot be empty.", "Un comentario no puede estar vacío.")
    if len(text) > LONGEST_COMMENT:
        raise RumboError(
            "too_long",
            f"The comment has {len(text)} characters. Shorten it to {LONGEST_COMMENT}.",
            f"El comentario tiene {len(text)} caracteres. Acórtalo a {LONGEST_COMMENT}.",
        )
    prose = re.sub(_LINK, lambda link: "\n" * len(link[0]), text)
    mentions, unclear = [], {}
    for at in _AT.finditer(prose):
        end, meant = _named_at(prose, at.end(), people)
        if len(meant) == 1:
            mentions.append(Mention(meant[0].id, at.start(), end))
        else:
            unclear[text[at.start() : end]] = [each.name for each in meant]
    line = " ".join(text.split())
    excerpt = line if len(line) <= _LONGEST_EXCERPT else f"{line[:_LONGEST_EXCERPT].rstrip()}…"
    return Written(excerpt, text, tuple(mentions), unclear)


def _named_at(text: str, start: int, people: Mapping[str, Person]) -> tuple[int, list[Person]]:
    """The end of the longest name there, whole or in part, and whose it can be."""
    ends = [start]
    while len(ends) <= _MOST_NAME_WORDS and (word := _NAME_WORD.match(text, ends[-1])):
        ends.append(word.end())
    opening = set(words(text[start : ends[1]]))
    likely = [each for each in people.values() if opening <= set(words(each.name))]
    for end in reversed(ends[1:]):
        phrase = text[start:end]
        if phrase in people:
            return end, [people[phrase]]
        if whole := [each for each in likely if name_key(each.name) == name_key(phrase)]:
            return end, whole
        given = words(phrase)
        # In "@Ana de acuerdo", "de" is not the start of Ana de la Torre's surname.
        is_name = (
            given and not re.search("[.,] ", phrase) and all(given[-1] not in each for each in STOP_WORDS.values())
        )
        if is_name and (partly := [each for each in likely if set(given) <= set(words(each.name))]):
            return end, partly
    return ends[1], []


def text_of(comment: Comment, people: Mapping[str, Person]) -> str:
    """With each mention under the person's name as it is now, or as typed once they have been removed."""
    parts, done = [], 0
    for mention in comment.mentions:
        if person := people.get(mention.person):
            parts += [comment.text[done : mention.start], f"@{person.name}"]
            done = mention.end
    return "".join([*parts, comment.text[done:]])


def mentioned_in(comment: Comment, people: Mapping[str, Person]) -> list[Person]:
    return [people[id_] for id_ in dict.fromkeys(each.person for each in comment.mentions) if id_ in people]


def author_of(comment: Comment, people: Mapping[str, Person]) -> str | None:
    return people[comment.person].name if comment.person and comment.person in people else comment.author


def pieces(text: str, mentioned: Sequence[str] = ()) -> Iterator[Piece]:
    """The whole text, cut at its links and at the mentions of those names."""
    names = "|".join(map(re.escape, sorted(mentioned, key=len, reverse=True)))
    marked = re.compile(rf"{_LINK}|{_AT.pattern}(?:{names})(?!\w)" if names else _LINK)
    done = 0
    for found in marked.finditer(text):
        yield Piece(text[done : found.start()])
        if found[0].startswith("@"):
            piece = Piece(found[0], is_mention=True)
        else:
            link = _without_punctuation(found[0])
            piece = Piece(link, f"https://{link}" if link.lower().startswith("www") else link)
        yield piece
        done = found.start() + len(piece.text)
    yield Piece(text[done:])


def _without_punctuation(link: str) -> str:
    """A closing bracket belongs to an address only if the address opened it."""
    bare = link.rstrip(".,;:!?'’…*)]")
    unclosed = bare.count("(") - bare.count(")")
    return bare + ")" * min(unclosed, len(link[len(bare) :]) - len(link[len(bare) :].lstrip(")")))


def comments_by_task(state: State) -> dict[str, list[Comment]]:
    """Oldest first."""
    found = defaultdict(list)
    for comment in sorted(state.all(Comment).values(), key=lambda each: each.created):
        found[comment.task].append(comment)
    return dict(found)


def may_remove(actor: Actor, comment: Comment) -> bool:
    return actor.owns(comment.account) or actor.role == "owner"


def refuse_removing_others(state: State, actor: Actor) -> None:
    """Unless its task goes too."""
    gone = state.removed()
    for comment in (each for each in gone.values() if isinstance(each, Comment) and each.task not in gone):
        if not may_remove(actor, comment):
            raise RumboError(
                "forbidden",
                "That comment is someone else's. Only they or an owner can remove it.",
                "Ese comentario es de otra persona. Solo ella o quien administra Rumbo puede quitarlo.",
            )


def refuse_restoring_others(state: State, actor: Actor, remover: str) -> None:
    """Unless its task returns too. `remover` is the account whose change is being undone."""
    tasks = {new.id for old, new in state.changed(Task) if old is None}
    for comment in (new for old, new in state.changed(Comment) if old is None and new.task not in tasks):
        if actor.role != "owner" and not (actor.owns(comment.account) and actor.owns(remover)):
            raise RumboError(
                "forbidden",
                "Only an owner, or its author if they removed it, can bring that comment back.",
                "Solo puede recuperar ese comentario quien administra Rumbo, o quien lo escribió y lo quitó.",
            )
