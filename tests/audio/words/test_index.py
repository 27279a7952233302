import json
import math
from dataclasses import asdict

import numpy as np
import pytest

from audio.words.index import PARTS, Comparison, near_ages


def retell(content, stretch, rate):
    return dict(zip(PARTS, (content, stretch, rate), strict=True))


def children(random, count):
    ages = random.integers(55, 80, count)
    abilities = np.log(ages / 60)[:, None] * 4 + random.normal(size=(count, 3))
    return ages, [retell(0.3 + a / 20, math.exp(1 + b / 5), 2.5 + c / 4) for a, b, c in abilities]


FIVE = Comparison.of([60] * 5, [retell(0.1 * n, math.exp(n), n) for n in range(1, 6)])


def test_the_index_is_the_mean_of_three_robust_z_scores():
    place = FIVE.place(60, retell(0.3 - 0.148, math.exp(3 + 2 * 1.48), 3))
    assert list(place.z.values()) == [-1, 2, 0]
    assert place.index == 0.333


def test_each_part_is_limited():
    assert FIVE.place(60, retell(0.3, math.exp(3), 100)).z["articulation_rate"] == 4


def test_a_child_with_no_words_is_in_the_lowest_tenth():
    assert FIVE.place(60, retell(0, 0, 0)).is_lowest_tenth


def test_the_same_retell_is_weaker_from_an_older_child_but_no_line_runs_past_the_ages_seen():
    comparison = Comparison.of(*children(np.random.default_rng(0), 200))
    young, old, older = (comparison.place(age, retell(0.3, 3, 2.5)).index for age in (55, 79, 95))
    assert young - old == pytest.approx(4 * math.log(79 / 55), abs=0.3)
    assert older == old


def test_about_a_tenth_of_new_children_fall_in_the_lowest_tenth_of_twenty():
    random, lowest = np.random.default_rng(0), []
    for _ in range(200):
        comparison = Comparison.of(*children(random, 20))
        lowest += [
            comparison.place(age, each).is_lowest_tenth
            for age, each in zip(*children(random, 10), strict=True)
        ]
    assert 0.09 < np.mean(lowest) < 0.16


def test_children_who_all_tie_flag_only_one_who_does_worse():
    comparison = Comparison.of(range(50, 70), [retell(0.3, 3, 2)] * 20)
    assert not comparison.place(60, retell(0.3, 3, 2)).is_lowest_tenth
    assert comparison.place(60, retell(0.2, 3, 2)).is_lowest_tenth


def test_a_stored_comparison_places_a_child_the_same_and_does_not_grow_with_the_children():
    many = Comparison.of(*children(np.random.default_rng(0), 500))
    loaded = Comparison(**json.loads(json.dumps(asdict(many))))
    assert loaded.place(60, retell(0.3, 3, 2)) == many.place(60, retell(0.3, 3, 2))
    assert max(map(np.size, asdict(many).values())) == 9


def test_near_ages_widen_as_children_grow():
    assert (near_ages(60), near_ages(144)) == ((48, 75), (116, 180))
