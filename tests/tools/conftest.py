import pytest

from rumbo.operations.project.drafts import open_draft
from rumbo.tools.approval import call_must_wait, draft_must_wait
from rumbo.tools.hooks import Hooks
from rumbo.tools.tool import Result
from rumbo.tools.toolbox import Toolbox


class Model:
    """Calls tools as the assistant does, all in one draft."""

    def __init__(self, app, **options):
        self.app = app
        self.box = Toolbox(app, Hooks(app, "session-1"), **options)
        self.draft = open_draft(app)
        self.calls = []

    def __call__(self, tool, /, **arguments):
        call = self.box.prepare(tool, arguments, "call-1")
        if isinstance(call, Result):
            return call
        result = self.box.review(call, self.box.run(call, self.app.varied(draft=self.draft)))
        if self.box.tools[tool].drafted and not result.is_error:
            self.calls.append(call)
        return result

    def waits_before(self, tool, /, *, read_outside=False, yes=False, **arguments):
        call = self.box.prepare(tool, arguments, "call-1")
        reasons = call_must_wait(self.app, self.box.tools[tool], call, read_outside=read_outside, yes=yes)
        return {each.code for each in reasons}

    def waits(self, read_outside=False, yes=False):
        return {
            each.code for each in draft_must_wait(self.app, self.draft, self.calls, read_outside=read_outside, yes=yes)
        }


@pytest.fixture
def model_for():
    models = []

    def make(app, **options):
        models.append(Model(app, **options))
        return models[-1]

    yield make
    for each in models:
        each.box.__exit__()


@pytest.fixture
def model(app, model_for):
    return model_for(app)
