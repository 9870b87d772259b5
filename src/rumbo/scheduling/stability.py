"""Schedule stability: among equally good plans, a local search for the one that moves fewest tasks."""

from typing import NamedTuple

from rumbo.scheduling.genetic import Scratch, move_earlier
from rumbo.scheduling.jit import compiled, inner
from rumbo.scheduling.problem import FINISH, Array, Problem
from rumbo.scheduling.serial_sgs import compare, copy, draw, place, score_plan

MOVED = FINISH + 1


class Candidate(NamedTuple):
    """A plan in which some tasks wait for their present date: that is then their `release`.

    Its score ends with the number of tasks moved.
    """

    order: Array
    release: Array
    times: Array
    score: Array


@inner
def _reverse(order: Array) -> None:
    for index in range(len(order) // 2):
        order[index], order[-1 - index] = order[-1 - index], order[index]


@inner
def _some_moved(order: Array, home: Array, times: Array, chance: Array) -> int:
    position = 0
    for _ in range(1 + draw(chance, 2) * len(order)):
        position = draw(chance, len(order))
        if 0 <= home[order[position]] != times[2 * order[position]]:
            break
    return position


@inner
def _note(scratch: Scratch, candidate: Candidate) -> None:
    copy(scratch.order, candidate.order)
    copy(scratch.release, candidate.release)
    copy(scratch.times, candidate.times)
    copy(scratch.score, candidate.score)


@compiled
def keep_in_place(  # noqa: C901
    problem: Problem, finish: int, best: Candidate, candidate: Candidate, scratch: Scratch, tries: int
) -> None:
    """Tries the candidate as it is, then changes to it. To end by `finish` is enough.

    The candidate may stray to one more move than the `best`, which gets it out of dead ends.
    """
    forward, backward, release, home, _ = problem
    free, _, order, spare, times, score, waits, marks, _, chance = scratch
    size, halvings = len(order), 1
    while size >> halvings > 1:
        halvings += 1
    for attempt in range(tries):
        copy(candidate.order, order)
        copy(candidate.release, waits)
        for _ in range(1 + draw(chance, 2) * draw(chance, 5) if attempt else 0):
            position, action = _some_moved(order, home, candidate.times, chance), draw(chance, 6)
            reach = 1 + draw(chance, 1 + (size >> draw(chance, halvings)))
            stretch = reach if action < 3 else 1
            stay = action < 2 or draw(chance, 2) == 0
            for index in range(position, min(size, position + stretch)):
                number = order[index]
                waits[number] = max(home[number], release[number]) if stay else release[number]
            if action == 5:
                _reverse(order)
                move_earlier(backward, order, size - 1 - position, max(0, size - 1 - position - reach), marks, spare)
                _reverse(order)
            elif action >= 3:
                move_earlier(forward, order, position, max(0, position - reach), marks, spare)
        if not place(forward, order, waits, free, times, size > 0):
            continue
        score_plan(forward, times, score)
        score[FINISH], score[MOVED] = max(score[FINISH], finish), 0
        for number in range(size):
            if home[number] == times[2 * number]:
                waits[number] = home[number]
            elif home[number] >= 0:
                score[MOVED] += 1
        if compare(score, best.score) < 0:
            _note(scratch, best)
        is_near = compare(score[:MOVED], best.score[:MOVED]) == 0 and score[MOVED] <= best.score[MOVED] + 1
        if compare(score, candidate.score) <= 0 or (is_near and draw(chance, 16) == 0):
            _note(scratch, candidate)
