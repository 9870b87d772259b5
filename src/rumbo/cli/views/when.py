"""A date phrase's reading, and the others that it could have."""

from rumbo.cli.screen import Screen
from rumbo.messages import say
from rumbo.operations.scheduling.when import When


def when(result: When, screen: Screen) -> None:
    screen.line((result.reading, "bold"))
    if result.repeat:
        screen.line((f"RRULE:{result.repeat}", "dim"))
    if result.alternatives:
        screen.line((say("It could also mean:", "También podría ser:"), "dim"))
    for other in result.alternatives:
        screen.line(other.reading, indent=2)
