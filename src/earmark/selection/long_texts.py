"""The search on a long text, in time and memory that grow in step with its length."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np

from earmark.records import Reals
from earmark.selection.search import Lattice, Rules, search

_BLOCK, _MOST_ITEMS = 60, 400
_SMALL_BUDGET, _BLOCKS_FOR_A_SMALL_BUDGET = 400, 6


def search_any_length(
    lattice: Lattice, rules: Rules, budget: int, worth: Reals, sentence_starts: Collection[int], *, fill: bool
) -> list[int]:
    """`worth` is each item's own gain."""
    if len(worth) <= _MOST_ITEMS:
        return search(lattice, rules, budget, fill=fill)
    blocks, costs = _blocks(len(worth), rules, sentence_starts), lattice.costs[:, 0]
    density = worth / np.maximum(costs, 1)
    density[list(rules.wanted)], density[list(rules.banned)] = np.inf, -np.inf
    ranked = np.argsort(-density, kind="stable")
    # What the best items would spend, wherever they are, shows where the content is.
    claimed = np.zeros(len(worth), bool)
    claimed[ranked[np.cumsum(costs[ranked]) <= max(budget, _SMALL_BUDGET)]] = True
    claims = np.array([costs[block][claimed[block]].sum() for block in blocks], float)
    if budget <= _SMALL_BUDGET:
        merit = [np.inf if rules.wanted & {*block} else worth[block][claimed[block]].sum() for block in blocks]
        others = np.argsort(-np.array(merit, float), kind="stable")[_BLOCKS_FOR_A_SMALL_BUDGET:]
        return search(
            lattice, replace(rules, banned=rules.banned.union(*(blocks[n] for n in others))), budget, fill=fill
        )
    kept: list[int] = []
    spent = 0
    for block, allowed in zip(blocks, np.rint(claims.cumsum() * budget / max(claims.sum(), 1)), strict=True):
        part = lattice.part(block)
        # A block's first item follows some other, at most at the price of the dearest join.
        part = replace(part, costs=np.column_stack([part.costs[:, :-1], part.costs.max(axis=1)]))
        path = search(part, _within(rules, block), min(int(allowed) - spent, int(part.costs[:, -1].sum())), fill=fill)
        spent += part.cost(path)
        kept += [block.start + item for item in path]
    return kept


def _blocks(items: int, rules: Rules, sentence_starts: Collection[int]) -> list[range]:
    """Cut between sentences where there are any, and never between an item and one that it needs."""
    bridged = {n for link in rules.needs for n in range(min(link) + 1, max(link) + 1)}
    edges = [0]
    for n in range(items):
        if n not in bridged and n - edges[-1] >= (_BLOCK if n in sentence_starts else 2 * _BLOCK):
            edges.append(n)
    return [range(start, stop) for start, stop in pairwise([*edges, items])]


def _within(rules: Rules, block: range) -> Rules:
    def links(pairs: Collection[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(a - block.start, b - block.start) for a, b in pairs if a in block and b in block]

    def items(chosen: frozenset[int]) -> frozenset[int]:
        return frozenset(n - block.start for n in chosen.intersection(block))

    return Rules(links(rules.needs), links(rules.exclusive), items(rules.banned), items(rules.wanted))
