from typing import get_args

from rumbo.messages import speaking
from rumbo.models.prompt import Outcome
from rumbo.models.provider_errors import Kind
from rumbo.operations.runs.trace_labels import outcome_text, step_text


def test_a_trace_names_every_outcome_and_rumbos_own_steps_in_spanish():
    steps = ["write: Costes", "step 2", "test results.pdf"]
    with speaking("es"):
        assert [each for each in (*get_args(Outcome), *get_args(Kind)) if outcome_text(each) == each] == []
        assert list(map(step_text, steps)) == ["redactar: Costes", "paso 2", "test results.pdf"]
