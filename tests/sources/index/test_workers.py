import os
import re
from functools import partial

from rumbo.sources.index.workers import WorkerFailure, map_in_processes


def test_every_item_gets_its_result():
    results = map_in_processes(abs, range(-30, 0), processes=2, seconds=30)
    assert dict(results) == {number: -number for number in range(-30, 0)}


def test_a_crash_is_blamed_on_its_item_and_the_rest_go_on():
    results = map_in_processes(partial(os.write, 1), [b"noise", None, b"ok"], processes=1, seconds=30)
    assert dict(results) == {b"noise": 5, None: WorkerFailure.CRASHED, b"ok": 2}


def test_an_endless_native_loop_is_cut_short():
    endless = "a" * 60 + "!"
    results = map_in_processes(re.compile("(a+)+$").findall, [endless, "a"], processes=1, seconds=0.5)
    assert dict(results) == {endless: WorkerFailure.TOO_SLOW, "a": ["a"]}
