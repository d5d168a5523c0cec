import numpy as np
import pytest
import torch

from sdgnn import methods
from sdgnn.graphsap.architecture import control
from sdgnn.graphsap.network import Network
from sdgnn.graphsap.search import SearchRecipe, search
from sdgnn.models.base import Inputs
from sdgnn.models.registry import model_class
from sdgnn.training.checkpoint import Checkpoint, OutOfTime
from sdgnn.training.loop import Recipe, fit_one
from sdgnn.training.splits import make_splits

BASELINES = [name for name, entry in methods.METHODS.items() if entry.kind == "baseline"]


@pytest.fixture
def problem(planted):
    graph = planted(nodes=60)
    (split,) = make_splits(graph.y, "ratios", [0.5], 1, 0)
    return Inputs(graph.x, 2, torch.device("cpu"), graph.adjacency), graph.y, split


def a_step_at_a_time(work, file):
    """The result, and how many jobs it took, when each one's time is up after its first step."""
    for jobs in range(1, 100):
        try:
            return work(Checkpoint(file, deadline=0)), jobs
        except OutOfTime:
            continue
    raise AssertionError("the work never ends")


@pytest.mark.parametrize("name", [*BASELINES, "graphsap"])
def test_a_fit_that_stops_after_each_epoch_is_the_same_fit(problem, name, tmp_path):
    data, y, split = problem

    def build(_):
        if name == "graphsap":
            return Network.of(control("random", 3, 0), data, 16, 0.5, "gcn", 0.5)
        return model_class(name)(data, 16, 0.5, 3)

    def fit(checkpoint):
        recipe = Recipe(epochs=8, patience=3, lr=0.1)
        return fit_one(build, data, y, split, recipe, checkpoints={split.seed: checkpoint})

    whole = fit(Checkpoint())
    pieced, jobs = a_step_at_a_time(fit, tmp_path / "kept.npz")
    assert jobs == len(whole.curves) > 3
    np.testing.assert_array_equal(pieced.curves, whole.curves)
    np.testing.assert_array_equal(pieced.scores, whole.scores)


def test_a_search_that_stops_after_each_step_is_the_same_search(problem, tmp_path):
    def find(checkpoint):
        return search(*problem, 3, SearchRecipe(steps=12, patience=8, hidden=8), checkpoint)

    architecture, curves = find(Checkpoint())
    (pieced, pieced_curves), jobs = a_step_at_a_time(find, tmp_path / "kept.npz")
    assert jobs == len(curves) > 3
    assert pieced == architecture
    np.testing.assert_array_equal(pieced_curves, curves)


def test_a_damaged_checkpoint_starts_the_work_anew(problem, tmp_path):
    (tmp_path / "kept.npz").write_text("half a file")
    recipe = SearchRecipe(steps=2, hidden=8)
    _, curves = search(*problem, 2, recipe, Checkpoint(tmp_path / "kept.npz"))
    np.testing.assert_array_equal(curves, search(*problem, 2, recipe)[1])
