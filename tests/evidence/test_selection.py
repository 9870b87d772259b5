import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumbo.evidence.selection import choose_passages, tokens_to_name, tokens_to_show
from rumbo.sources.passage_set import PassageSet
from tests.standins.folders import passage

COST = "Each electric van costs 41,000 euros after the regional grant is paid."
RANGES = [
    passage(f"range{km}", f"The battery range on route {km} was {km} km.", title="Battery range")
    for km in range(100, 120)
]
ONE = tokens_to_show(RANGES[0]) + tokens_to_name(RANGES[0])


@pytest.fixture
def choose(app):
    def chosen(shelves, queries, budget=1000, **more):
        searchables = [PassageSet(passages, app.settings) for passages in shelves]
        return [each.id for each in choose_passages(searchables, queries, budget, **more)]

    return chosen


def test_the_budget_is_kept_and_the_choice_ignores_the_order_of_the_passages(choose):
    @given(st.integers(0, 300), st.permutations(RANGES))
    def check(budget, shuffled):
        chosen = choose([shuffled], ["battery range"], budget)
        assert len(set(chosen)) == len(chosen) == min(20, budget // ONE)
        assert chosen == choose([RANGES], ["battery range"], budget)

    check()


def test_a_query_with_many_answers_does_not_crowd_out_another(choose):
    cost = passage("cost", COST)
    chosen = choose(
        [[*RANGES, cost]],
        ["battery range", "What does a van cost?"],
        budget=ONE + tokens_to_show(cost) + tokens_to_name(cost),
    )
    assert "cost" in chosen


def test_a_stray_shared_word_is_not_evidence(choose):
    assert choose([[*RANGES, passage("cost", COST)]], ["regional breeding habits of emperor penguins"]) == []


def test_a_copy_on_another_shelf_counts_once_but_another_figure_is_kept(choose):
    web = [passage("copy", COST.upper()), passage("dearer", COST.replace("41", "47"))]
    chosen = choose([[passage("cost", COST)], web], ["electric van cost"])
    assert len(chosen) == 2
    assert "dearer" in chosen


def test_what_was_already_read_is_left_out_with_its_copies(choose):
    shelf = [passage("cost", COST), passage("copy", COST), passage("lease", "A van costs less on a lease.")]
    assert choose([shelf], ["van cost"], exclude={"cost"}) == ["lease"]
