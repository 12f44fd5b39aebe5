from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.selection.search import Lattice, Rules, search


def total(lattice, path):
    far = lattice.reach
    slots = [far + 1, *(min(b - a - 1, far) for a, b in pairwise(path))]
    score = sum(lattice.gains[item, slot] for item, slot in zip(path, slots, strict=False))
    score += sum(lattice.parting[item] for item, slot in zip(path, [*slots[1:], far], strict=False) if slot == far)
    if lattice.triples is not None:
        for item, slot, earlier in zip(path, slots, [None, *slots], strict=False):
            score += lattice.triples[item, slot, earlier if slot < far else far + 1]
    return score


def obeys(rules, path):
    return (
        all(need in path for item, need in rules.needs if item in path)
        and not any(a in path and b in path for a, b in rules.exclusive)
        and rules.banned.isdisjoint(path)
    )


@settings(max_examples=400)
@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(1, 8), st.booleans(), st.booleans())
def test_search_equals_brute_force(seed, items, reach, second_order, fill):
    chance, slots = np.random.default_rng(seed), reach + 2
    lattice = Lattice(
        chance.normal(0.3, 1, (items, slots)),
        chance.integers(1, 5, (items, slots)),
        chance.normal(0, 1, items),
        chance.normal(0, 1, (items, slots, slots)) if second_order else None,
    )

    def links(count):
        return [(a, b) for a, b in chance.integers(items, size=(count, 2)).tolist() if a != b]

    rules = Rules(links(3), links(1), frozenset(chance.integers(items, size=seed % 2).tolist()))
    budget = int(chance.integers(1, 16))
    paths = [list(path) for size in range(1, items + 1) for path in combinations(range(items), size)]
    allowed = [path for path in paths if obeys(rules, path) and lattice.cost(path) <= budget]

    def merit(path):
        return (lattice.cost(path) if fill else 0, total(lattice, path))

    found = search(lattice, rules, budget, fill=fill)
    assert found in (allowed or [[]])
    assert merit(found) == pytest.approx(max(map(merit, allowed), default=(0, 0)))
