import json
from pathlib import Path

from rumbo.evidence.check import check_claim

LINES = (Path(__file__).parents[2] / "bench" / "data" / "business.jsonl").read_text(encoding="utf-8").splitlines()
ROWS = [json.loads(line) for line in LINES]


def verdict(row):
    return check_claim(row["claim"], row["evidence"]).supported


def test_no_false_claim_is_accepted_and_no_true_one_vetoed():
    assert [row["claim"] for row in ROWS if verdict(row) is (not row["supported"])] == []


def test_nine_in_ten_restatements_and_cells_are_proved():
    proved = [verdict(row) is True for row in ROWS if row["kind"] in ("near_verbatim", "table")]
    assert sum(proved) >= 0.9 * len(proved)


def test_thousands_of_euros_in_spanish_are_no_distance():
    assert check_claim("La deuda es de 3,98 millones de euros.", ["La deuda es de 3.980 miles de euros."]).supported


def test_brackets_are_dropped_only_from_a_cost_that_always_has_them():
    claim = "Interest expense was $35 in 2025."
    assert check_claim(claim, ["Interest expense; 2025: $(35); 2024: $(25)"]).supported
    assert not check_claim(claim, ["Interest expense; 2025: $(35); 2024: $25"]).supported
