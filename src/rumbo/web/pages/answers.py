"""The assistant's words as a page shows them: Markdown as HTML, and titles in the place of ids."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from rumbo.assistant.messages import RECORD_ID
from rumbo.assistant.turn import Turn
from rumbo.messages import quoted, say
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.snapshot import read_snapshot
from rumbo.project.names import name_key
from rumbo.web.pages.messages import for_page

_ID = r"(?<![\w/-])([cejprt]-\d{1,9})(?:@\d{4}-\d\d-\d\d)?(?![\w-])"
_MARKS = "*_`"
_MENTION = re.compile(rf"( ?\((?:id:? )?[{_MARKS}]*)?([“«`]|\*\*)?{_ID}(?(2)(?:[”»`]|\*\*)?)([{_MARKS}]*\))?(:? ?)")
_MEMORY = re.compile(r" \(m-[0-9a-f]{8}\)")
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>|~&]")
_NEARBY = 12


def answer_html(workspace: Workspace, turn: Turn) -> Markup:
    text = turn.answer
    for error_response in turn.not_done:
        text = text.replace(error_response, for_page(error_response))
    titles = _titles(workspace, turn, text)
    return Markup(_MARKDOWN.render(_titled(text, titles, lambda title: _PUNCTUATION.sub(r"\\\g<0>", title))))


def with_titles(workspace: Workspace, text: str, turn: Turn) -> str:
    """For what Rumbo itself says of the turn."""
    return _titled(text, _titles(workspace, turn, text), str)


def _titles(workspace: Workspace, turn: Turn, text: str) -> dict[str, str]:
    """A record that is unsaved, or has been removed, is named by its change."""
    titles = {change.id: change.name for change in (*turn.changes, *(turn.plan.changes if turn.plan else ()))}
    if not (ids := {id_ for id_ in RECORD_ID.findall(text) if id_[0] != "c"} - titles.keys()):
        return titles
    with read_snapshot(workspace) as look:
        return titles | {id_: name for id_ in ids if (name := look.show.name(id_)) != id_}


def _titled(text: str, titles: Mapping[str, str], escaped: Callable[[str], str]) -> str:
    """An id beside its title goes, and one alone gives way to it. Namesakes keep theirs, which tell them apart."""
    text = _MEMORY.sub("", text)
    mentioned = [name_key(titles[id_]) for id_ in set(RECORD_ID.findall(text)) if id_ in titles]

    def worded(found: re.Match[str]) -> str:
        opens, _, id_, closes, gap = (each or "" for each in found.groups())
        title = titles.get(id_)
        if id_[0] == "c":
            return gap if opens and closes else f"{opens}{say('that change', 'ese cambio')}{closes}{gap}"
        if not title or mentioned.count(name_key(title)) > 1:
            return found[0]
        reach = len(title) + _NEARBY
        before, after = text[max(found.start() - reach, 0) : found.start()], text[found.end() :][:reach]
        is_beside = any(name_key(title) in name_key(each) for each in (before, after.partition("\n")[0]))
        if opens and closes and is_beside:
            return gap
        return f"{opens}{closes}" if is_beside and gap else f"{opens}{quoted(escaped(title))}{closes}{gap}"

    return _MENTION.sub(worded, text)


def _markdown() -> MarkdownIt:
    """Outside text may have steered the model, so nothing that it writes is fetched or can be clicked."""
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    markdown.disable("autolink")

    def address(_: Any, tokens: Sequence[Any], index: int, *__: Any) -> str:
        link = next(each for each in reversed(tokens[:index]) if each.type == "link_open")
        return str(escape(f" ({link.attrs['href']})"))

    markdown.add_render_rule("link_close", address)
    markdown.add_render_rule("image", lambda _, tokens, index, *__: str(escape(tokens[index].content)))
    # A cell's alignment would be a style attribute, and a heading would enter the page's outline.
    fixed = {
        "link_open": "",
        "th_open": "<th>",
        "td_open": "<td>",
        "heading_open": "<p><b>",
        "heading_close": "</b></p>",
    }
    for token, html in fixed.items():
        markdown.add_render_rule(token, lambda *_, html=html: html)
    return markdown


_MARKDOWN = _markdown()
