import numpy as np
import pytest

from sdgnn import SdgnnError
from sdgnn.training.splits import make_splits


def sizes(split):
    return len(split.train), len(split.val), len(split.test)


def test_sizes_are_floors_of_exact_shares():
    assert sizes(make_splits(np.zeros(2708), "ratios", [0.05], 1, 0)[0]) == (135, 270, 2303)
    assert sizes(make_splits(np.zeros(180), "ratios", [0.35], 1, 0)[0]) == (63, 18, 99)
    assert sizes(make_splits(np.zeros(100), "random_60_20_20", [], 1, 0)[0]) == (60, 20, 20)


def test_parts_partition_the_labelled_nodes():
    y = np.arange(90) % 3 - 1
    for split in make_splits(y, "ratios", [0.25, 0.85], 2, 0):
        assert sorted([*split.train, *split.val, *split.test]) == list(np.flatnonzero(y >= 0))


def test_a_split_does_not_depend_on_the_others_or_on_the_classes():
    alone = make_splits(np.zeros(100), "ratios", [0.45], 2, 7)[1]
    among = make_splits(np.arange(100), "ratios", [0.15, 0.45], 3, 7)
    assert np.array_equal(alone.train, among[4].train) and alone.seed == among[4].seed
    assert not np.array_equal(alone.train, among[3].train)
    assert not np.array_equal(
        alone.train, make_splits(np.zeros(100), "ratios", [0.45], 2, 8)[1].train
    )


def test_the_public_split_is_fixed_and_its_seeds_differ():
    first, second = make_splits(
        np.zeros(5), "public", [], 2, 0, {"public": np.array([[0, 2, 1, -1, 0]])}
    )
    assert [list(part) for part in (second.train, second.val, second.test)] == [[0, 4], [2], [1]]
    assert first.seed != second.seed


@pytest.mark.parametrize(("protocol", "cause"), [("ratios", "too few"), ("public", "no public")])
def test_impossible_splits_say_why(protocol, cause):
    with pytest.raises(SdgnnError, match=cause):
        make_splits(np.zeros(9), protocol, [0.5], 1, 0)
