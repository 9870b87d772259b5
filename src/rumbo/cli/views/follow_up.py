"""The answer to a follow-up question, in the terminal."""

from rumbo.cli.screen import Screen
from rumbo.cli.views.report import show_answer
from rumbo.operations.runs.follow_up import FollowUp
from rumbo.runs.spending import describe_usage


def ask_run(follow_up: FollowUp, screen: Screen) -> None:
    show_answer(follow_up.answer, screen)
    screen.line()
    screen.line((str(describe_usage(follow_up.usage)), "dim"))
