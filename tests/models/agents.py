"""The agent that these tests run: the assistant's own call to the gateway, in a bare loop with one tool."""

from pydantic import BaseModel

from rumbo.assistant.agent_model import next_message
from rumbo.assistant.streaming import TextStream
from rumbo.models.conversation import describe_tool
from tests.standins.model_server import ToolCall

BOOK = ToolCall("book", {"room": "Añil", "minutes": 30})


class Book(BaseModel):
    """Books a meeting room for a number of minutes, or for an hour if they are not given, starting now."""

    room: str
    minutes: int | None = None


class Screen(TextStream):
    def __init__(self, see):
        self._text, self._due, self._stored = "", 0, self
        self._listener = lambda progress: see(progress.text)

    def put(self, values):
        """There is no run to store the text under."""


def user(text):
    return {"role": "user", "content": text}


class Agent:
    def __init__(self, gateway, step="turn", model=None):
        self.booked = []
        self.tools = [describe_tool(Book) | {"name": "book"}]
        self.conversation = gateway.conversation("writer", step=step, model=model, max_output_tokens=200)

    def ask(self, request="Book Añil", streams=True, earlier=(), see=lambda text: None):
        messages, screen = [*earlier, user(request)], Screen(see) if streams else None
        while True:
            messages.append(next_message(self.conversation, "Be brief.", messages, self.tools, screen))
            if not messages[-1]["calls"]:
                return messages
            messages += map(self._book, messages[-1]["calls"])

    def watch(self, see=lambda text: None):
        """Each state of the text on a screen."""
        states = [""]
        self.ask(see=lambda text: (states.append(text), see(text)))
        return states

    def _book(self, call):
        booking = Book(**call["args"])
        self.booked.append((booking.room, booking.minutes))
        return {"role": "tool", "content": f"Booked {booking.room}", "answers": call["id"], "failed": False}
