"""Doing what a call asks: at once, or up to the point where a person must answer."""

from dataclasses import replace

from rumbo.errors import RumboError
from rumbo.mcp.questions import Question, about_draft
from rumbo.operations.core.workspace import Workspace
from rumbo.operations.project.drafts import commit_draft, discard_draft, open_draft, preview_draft
from rumbo.tools.approval import draft_must_wait
from rumbo.tools.shortening import shortened
from rumbo.tools.tool import Call, Result
from rumbo.tools.toolbox import Toolbox, refusal

ACTION = "mcp"
"""What `history` calls a client's change."""


def act(toolbox: Toolbox, call: Call, read_outside: bool) -> Result | Question:
    """A write to the project is a draft of its own, committed unless the policy holds it back."""
    workspace, tool = toolbox.workspace, toolbox.tools.get(call.tool)
    if not (tool and tool.drafted):
        return toolbox.run(call, workspace)
    draft = open_draft(workspace, ACTION)
    result = toolbox.run(call, workspace.varied(draft=draft))
    preview = preview_draft(workspace, draft)
    if result.is_error or not preview.changes:
        discard_draft(workspace, draft)
        return result if result.is_error else replace(result, data=result.data | {"applied": False})
    if reasons := draft_must_wait(workspace, draft, [call], read_outside=read_outside, yes=False):
        return about_draft(preview, [each.message for each in reasons], result)
    return commit(workspace, draft, result)


def commit(workspace: Workspace, draft: str, shown: Result) -> Result | Question:
    """If the project has moved, so that the draft would now do something else, that is a new question."""
    try:
        outcome = commit_draft(workspace, draft)
    except RumboError as error:
        discard_draft(workspace, draft)
        if error.code != "needs_confirmation":
            return refusal(error)
        preview = preview_draft(workspace, error.details["id"])
        return about_draft(preview, [error.message], replace(shown, data=shortened(preview)))
    return replace(shown, data=shown.data | shortened(outcome))
