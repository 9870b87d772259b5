"""The search as a whole: a herd of plans that every core improves, thinned as time runs out."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event, Lock
from time import monotonic, thread_time

import numpy as np

from rumbo.scheduling.genetic import UNPLACED, Population, breed, new_scratch
from rumbo.scheduling.jit import CORES
from rumbo.scheduling.problem import FINISH, NEVER, RANKS, Array, Problem
from rumbo.scheduling.serial_sgs import judge, place
from rumbo.scheduling.stability import MOVED, Candidate, keep_in_place

_SPELL = 0.004
"""Seconds that a thread works between looks at the clock."""
_CHILDREN_A_PLAN = 400
_LARGEST_HERD, _LAST_HERD, _LARGEST_FLOCK = 2000, 8, 64
_NOISE = 1.5
_MOST_CELLS = 4_000_000
_FRUITLESS_TRIES_A_TASK, _FRESH_STARTS = 300, 12


class Search:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._bench = new_scratch(problem, 0)
        self._in_turn = np.arange(len(problem.release), dtype=np.uint32)
        self._staying = np.maximum(problem.release, problem.home)
        self._stop, self._lock = Event(), Lock()
        self.is_proven = False

    @classmethod
    def start(cls, problem: Problem, is_last_chance: bool) -> "Search | None":
        """None if a first plan leaves too few days to spare. All compiling is over when this returns."""
        search = cls(problem)
        return search if search._begin(room=1 if is_last_chance else 0.85) else None

    def run(self, seconds: float) -> Array:
        """The times of the best plan found."""
        began = monotonic()
        order, score = self._evolve(seconds * (1 - self._share_for_keeping()))
        draft = self._keep(order, score, began + seconds)
        self.is_proven = draft.score[:MOVED].tolist() <= [*self._bound[:FINISH], self._evening_of(self._bound[FINISH])]
        self._order = draft.order
        return draft.times

    def delayed(self, release: Array) -> Array:
        """The times of the same plan with no node before that `release`."""
        return self._draft(self._order, release, 0).times

    def _begin(self, room: float) -> bool:
        problem, bench = self._problem, self._bench
        if not (bound := self._score(self._in_turn, together=False)):
            return False
        self._bound, earliest = bound, bench.times.copy()
        self._latest = self._latest_times(earliest)
        self._present = self._orders(np.where(problem.home >= 0, problem.home, earliest[::2])[None, :])[0]
        first = self._orders(self._latest[None, :])[0]
        if not (score := self._score(first, together=True)) or bench.times.max() > room * problem.turn:
            return False
        self._first = first, score
        herd = _new_herd(np.stack([first, first]))
        breed(self._problem, herd, bench, 0)
        self._draft(first, problem.release, 0)
        began = thread_time()
        breed(self._problem, herd, bench, trials := 1 + 2000 // len(first))
        self._child_seconds = max((thread_time() - began) / trials, 1e-7)
        return True

    def _score(self, order: Array, together: bool) -> list[int] | None:
        problem, bench = self._problem, self._bench
        if not place(problem.forward, order, problem.release, bench.free, bench.times, together):
            return None
        judge(problem.forward, bench.times, bench.score)
        return [*bench.score[:FINISH].tolist(), max(int(bench.score[FINISH]), problem.least_finish)]

    def _latest_times(self, earliest: Array) -> Array:
        """The middle of each node if all were as late as links and deadlines let them: the usual sign of urgency."""
        problem, bench = self._problem, self._bench
        limits = np.maximum(np.minimum(problem.forward.nodes["due"], self._bound[FINISH]), earliest[1::2])
        order = self._in_turn[::-1].copy()
        place(problem.backward, order, problem.turn - limits, bench.free_backward, bench.times, False)
        middles: Array = problem.turn - (bench.times[::2] + bench.times[1::2]) / 2
        return middles

    def _orders(self, keys: Array) -> Array:
        """For each row of keys, the nodes from the lowest key, each after those that it waits for."""
        columns, arcs = np.array(keys.T, float, order="C"), self._problem.forward.arcs[::-1]
        for source, target in zip((arcs["source"] // 2).tolist(), (arcs["target"] // 2).tolist(), strict=True):
            np.minimum(columns[source], columns[target], out=columns[source])
        return np.ascontiguousarray(columns.T.argsort(axis=1, kind="stable"), np.uint32)

    def _founders(self, count: int) -> Population:
        """The present order, and orders by urgency, more and more at random. Half put higher priorities first."""
        nodes, spread = self._problem.forward.nodes, np.ptp(self._latest) + 1
        noise = np.linspace(0, 1, count)[:, None] ** min(1, len(nodes) / 1000) * _NOISE * spread
        keys = self._latest + noise * np.random.default_rng(0).random((count, len(nodes)))
        keys[1::2] += np.where(nodes["due"] < NEVER, nodes["rank"], RANKS) * (_NOISE + 1) * spread
        return _new_herd(np.vstack([self._present, self._orders(keys)]))

    def _evolve(self, seconds: float) -> tuple[Array, list[int]]:
        if self._first[1] <= self._bound:
            return self._first
        began = monotonic()
        largest = min(_LARGEST_HERD, _MOST_CELLS // len(self._in_turn))
        founders = max(_LAST_HERD, min(largest, int(seconds * CORES / self._child_seconds / _CHILDREN_A_PLAN)))
        herd = self._founders(founders)
        alive = np.arange(len(herd.scores))
        unborn = alive.tolist()
        best_order, best_score = self._first

        def work(seed: int) -> None:
            nonlocal alive, best_order, best_score
            bench, chance = new_scratch(self._problem, seed), np.random.default_rng(seed)
            children = max(1, int(_SPELL / self._child_seconds))
            while not self._stop.is_set() and best_score > self._bound and (spent := monotonic() - began) < seconds:
                with self._lock:
                    if newborn := unborn[: min(children, _LARGEST_FLOCK)]:
                        del unborn[: len(newborn)]
                    else:
                        size = round(founders * (_LAST_HERD / founders) ** (spent / seconds))
                        alive = alive[np.lexsort(herd.scores[alive].T[::-1])[:size]]
                    rows = np.array(newborn) if newborn else chance.permutation(alive)[:_LARGEST_FLOCK]
                    flock = Population(*(each[rows] for each in herd))
                breed(self._problem, flock, bench, len(newborn) or children)
                with self._lock:
                    _put_back(flock, herd, rows)
                    top = np.lexsort(flock.scores.T[::-1])[0]
                    if (score := flock.scores[top].tolist()) < best_score:
                        best_order, best_score = flock.orders[top, 0], score

        self._in_threads([partial(work, seed) for seed in range(CORES)])
        return best_order, best_score

    def _share_for_keeping(self) -> float:
        """The more of the present plan is workable, the more it matters not to upset it."""
        if not (homes := int((self._problem.home >= 0).sum())):
            return 0
        moved = self._draft(self._present, self._staying, 0).score[MOVED]
        return 0.5 if 4 * min(moved, homes) < homes else 0.1

    def _keep(self, order: Array, score: list[int], until: float) -> Candidate:
        """Works from the best plan towards the present one, and from the present one towards the best."""
        problem, finish = self._problem, self._evening_of(max(score[FINISH], self._bound[FINISH]))
        pairs = ((self._present, self._staying), (order, problem.release), (self._present, problem.release))
        drafts = sorted(
            (self._draft(each, release, finish) for each, release in pairs), key=lambda each: each.score.tolist()
        )
        tries = 2 + int(2 * _SPELL / self._child_seconds)
        results, threads = [drafts[0]], max(CORES, 2)

        def work(first_seed: int) -> None:
            for seed in range(first_seed, max(_FRESH_STARTS, threads), threads):
                best, draft = (Candidate(*map(np.copy, drafts[seed % len(drafts)])) for _ in range(2))
                results.append(best)
                bench, fruitless = new_scratch(problem, seed), 0
                while fruitless < _FRUITLESS_TRIES_A_TASK * len(order):
                    before = best.score.tolist()
                    keep_in_place(problem, finish, best, draft, bench, tries)
                    fruitless = fruitless + tries if best.score.tolist() == before else 0
                    if monotonic() >= until or self._stop.is_set():
                        return

        if drafts[0].score[MOVED]:
            self._in_threads([partial(work, seed) for seed in range(threads)])
        return min(results, key=lambda each: each.score.tolist())

    def _draft(self, order: Array, release: Array, finish: int) -> Candidate:
        draft = Candidate(order.copy(), release.copy(), self._bench.times.copy(), np.full(MOVED + 1, UNPLACED))
        keep_in_place(self._problem, finish, draft, draft, self._bench, 1)
        return draft

    def _evening_of(self, time: int) -> int:
        """Plans that finish on the same day are equally short."""
        return time + -time % (2 * self._problem.forward.ticks_a_day)

    def _in_threads(self, jobs: Sequence[Callable[[], None]]) -> None:
        with ThreadPoolExecutor(len(jobs)) as pool:
            try:
                for future in [pool.submit(job) for job in jobs]:
                    future.result()
            except BaseException:
                self._stop.set()
                raise


def _new_herd(orders: Array) -> Population:
    count, size = orders.shape
    both_ways = np.stack([orders, orders[:, ::-1]], axis=1)
    return Population(both_ways, np.zeros((count, 2 * size), np.int32), np.full((count, FINISH + 1), UNPLACED))


def _put_back(flock: Population, herd: Population, rows: Array) -> None:
    """Another thread may have bettered some of those rows meanwhile."""
    change = flock.scores - herd.scores[rows]
    no_worse = change[np.arange(len(rows)), (change != 0).argmax(axis=1)] <= 0
    for whole, part in zip(herd, flock, strict=True):
        whole[rows[no_worse]] = part[no_worse]
