"""How each command's result is shown in a terminal."""

# The module that shows a command, by the command's whole name or else by its first word.
VIEWS = {
    "retry": "rumbo.cli.views.batch",
    "runs ask": "rumbo.cli.views.follow_up",
    "runs edit": "rumbo.cli.views.plan_follow_up",
    "runs apply": "rumbo.cli.views.plan_follow_up",
    "read": "rumbo.cli.views.documents",
    "check": "rumbo.cli.views.verify",
    "calculate": "rumbo.cli.views.calculations",
    "ask": "rumbo.cli.views.asking",
    "chat": "rumbo.cli.views.asking",
    "conversation": "rumbo.cli.views.conversations",
    "memory": "rumbo.cli.views.memories",
    "task": "rumbo.cli.views.tasks",
    "task reviewed": "rumbo.cli.views.task_evidence",
    "event": "rumbo.cli.views.events",
    "person": "rumbo.cli.views.people",
    "resource": "rumbo.cli.views.resources",
    "project": "rumbo.cli.views.projects",
    "what-if": "rumbo.cli.views.schedule",
    "gantt": "rumbo.cli.views.schedule",
    "free": "rumbo.cli.views.events",
    "confirm": "rumbo.cli.views.changes",
    "preview": "rumbo.cli.views.previews",
    "undo": "rumbo.cli.views.changes",
    "history": "rumbo.cli.views.changes",
    "import": "rumbo.cli.views.transfer",
    "export": "rumbo.cli.views.transfer",
    "calendar": "rumbo.cli.views.sync_calendars",
    "serve": "rumbo.cli.views.serving",
    "mcp": "rumbo.cli.views.stdio",
    "account": "rumbo.cli.views.accounts",
    "token": "rumbo.cli.views.accounts",
    "backup": "rumbo.cli.views.backups",
    "restore": "rumbo.cli.views.backups",
    "graph": "rumbo.cli.views.graphs",
    "doctor": "rumbo.cli.views.setup",
}


def view_module(command: str) -> str:
    """The module named in VIEWS, or else the one that is named after the command."""
    word = command.split()[0]
    return VIEWS.get(command) or VIEWS.get(word) or f"{__name__}.{word}"
