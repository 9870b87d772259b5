import gc

import pytest

from rumbo.gc_tuning import collect_rarely, tune_for_long_running


@pytest.fixture(autouse=True)
def own_thresholds(monkeypatch):
    before = gc.get_threshold()
    monkeypatch.setattr(gc, "freeze", lambda: None)
    yield
    gc.set_threshold(*before)


def test_a_command_that_stays_goes_back_to_collecting():
    collect_rarely()
    rarely = gc.get_threshold()[0]
    tune_for_long_running()
    assert gc.get_threshold()[0] < rarely / 10


def test_a_program_that_imports_rumbo_keeps_its_thresholds():
    gc.set_threshold(701, 11, 12)
    tune_for_long_running()
    assert gc.get_threshold() == (701, 11, 12)
