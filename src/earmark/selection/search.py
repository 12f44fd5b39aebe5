"""The budget search: the best-scoring items, in their order, that fit.

A dynamic programme over (last two kept items, budget spent) is exact for the scores. Rules between items
are met by branch and bound around it.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.records import Reals

Counts = NDArray[np.int64]

_INSIST = 1e6
_MOST_BRANCHES = 48


@dataclass(frozen=True, slots=True)
class Lattice:
    """What keeping an item gains and costs, by the slot of the kept item before it.

    With `reach` columns for near items, slot `s` is the item `s + 1` places back. Two more follow:
    any item further back, and none at all.
    """

    gains: Reals  # (item, slot)
    costs: Counts  # (item, slot)
    parting: Reals  # (item,) gained when nothing is kept within reach after it
    triples: Reals | None = None  # (item, slot, that earlier item's own slot)

    @property
    def reach(self) -> int:
        return int(self.gains.shape[1]) - 2

    def cost(self, path: Sequence[int]) -> int:
        slots = [self.reach + 1, *(min(later - earlier - 1, self.reach) for earlier, later in pairwise(path))]
        return int(self.costs[path, slots].sum()) if path else 0

    def part(self, items: range) -> "Lattice":
        rows = slice(items.start, items.stop)
        triples = None if self.triples is None else self.triples[rows]
        return Lattice(self.gains[rows], self.costs[rows], self.parting[rows], triples)


@dataclass(frozen=True, slots=True)
class Rules:
    needs: Sequence[tuple[int, int]] = ()  # the first is kept only with the second
    exclusive: Sequence[tuple[int, int]] = ()
    banned: frozenset[int] = frozenset()
    wanted: frozenset[int] = frozenset()  # kept if there is any way to


def search(lattice: Lattice, rules: Rules, budget: int, *, fill: bool = False) -> list[int]:
    """With `fill`, it spends as much of the budget as it can, even on items that lose score."""
    needed, needers = defaultdict(set), defaultdict(set)
    for item, need in rules.needs:
        needed[item].add(need)
        needers[need].add(item)
    bonus = np.zeros(len(lattice.gains))
    bonus[list(rules.wanted)] = _INSIST / 1000
    queue: list[tuple[float, int, list[int], frozenset[int], frozenset[int]]] = []
    order = count()

    def explore(forced: frozenset[int], banned: frozenset[int]) -> None:
        extra = bonus.copy()
        extra[list(forced)] += _INSIST
        extra[list(banned)] = -np.inf
        score, path = _best_path(lattice, extra, budget, fill)
        if forced <= set(path):
            heapq.heappush(queue, (len(forced) * _INSIST - score, next(order), path, forced, banned))

    explore(frozenset(), _closure(rules.banned, needers))
    for branch in count():
        _, _, path, forced, banned = heapq.heappop(queue)
        kept = set(path)
        missing = [need for item in path for need in sorted(needed[item] - kept)]
        clashes = [(a, b) for a, b in rules.exclusive if a in kept and b in kept]
        if not missing and not clashes:
            return path
        if branch >= _MOST_BRANCHES:  # stop looking for the best, and give up whatever breaks a rule
            queue.clear()
            explore(frozenset(), banned | _closure([*missing, *(b for _, b in clashes)], needers))
        elif missing:
            explore(forced | _closure(missing[:1], needed), banned)
            explore(forced, banned | _closure(missing[:1], needers))
        else:
            for item in clashes[0]:
                explore(forced, banned | _closure([item], needers))
    raise AssertionError("unreachable")


def _closure(items: Iterable[int], links: dict[int, set[int]]) -> frozenset[int]:
    found, new = set(items), set(items)
    while new := {linked for item in new for linked in links.get(item, ())} - found:
        found |= new
    return frozenset(found)


def _best_path(lattice: Lattice, extra: Reals, budget: int, fill: bool) -> tuple[float, list[int]]:
    items, reach = len(extra), lattice.reach
    far, first = reach, reach + 1
    states = 1 if lattice.triples is None else reach + 2
    # best[reach + item, state, spent]. The spare last column stands for every overspend.
    best = np.full((reach + items, states, budget + 2), -np.inf)
    before = np.full((reach + 2, budget + 2), -np.inf)
    before[first, 0] = 0
    spent, slots = np.arange(budget + 1), np.arange(reach + 2)[:, None]
    possible = (extra > -np.inf).tolist()

    def near(item: int) -> Reals:
        """(slot, its state, spent)"""
        rows = best[item : item + reach][::-1]
        return rows if lattice.triples is None else rows + lattice.triples[item, :reach, :, None]

    gains = lattice.gains + extra[:, None]
    if lattice.triples is not None:
        gains[:, far:] += lattice.triples[:, far:, first]
    for item in range(items):
        if item > reach and possible[item - reach - 1]:
            np.maximum(before[far], best[item - 1].max(axis=0) + lattice.parting[item - reach - 1], out=before[far])
        if possible[item]:
            near(item).max(axis=1, out=before[:reach])
            arriving = before[slots, np.maximum(spent - lattice.costs[item, :, None], -1)] + gains[item, :, None]
            best[reach + item, :, :-1] = arriving if states > 1 else arriving.max(axis=0)

    endings = best[reach:, :, :-1] + lattice.parting[:, None, None]
    if fill:
        endings = endings + spent * (_INSIST / 10_000)
    if not items or endings.max() == -np.inf:
        return -np.inf, []
    item, state, left = (int(n) for n in np.unravel_index(endings.argmax(), endings.shape))
    path = [item]
    while True:
        options = []  # (score, earlier item, its state, spent by then)
        rows = near(item)
        for slot in range(reach + 2) if states == 1 else [state]:
            if (rest := left - int(lattice.costs[item, slot])) < 0:
                continue
            if slot == first:
                options.append((gains[item, slot] if rest == 0 else -np.inf, -1, 0, 0))
            elif slot < far:
                scores = rows[slot, :, rest]
                options.append((scores.max() + gains[item, slot], item - slot - 1, int(scores.argmax()), rest))
            elif item > reach:
                scores = best[reach:item, :, rest] + lattice.parting[: item - reach, None]
                options.append((scores.max() + gains[item, slot], *divmod(int(scores.argmax()), states), rest))
        _, item, state, left = max(options)
        if item < 0:
            return float(endings.max()), path[::-1]
        path.append(item)
