from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn import metrics

import sdgnn
from benchmarks import reference_training as reference
from sdgnn import methods
from sdgnn.aggregation.components import find_components
from sdgnn.graphs.arrays import to_adjacency
from sdgnn.models.base import Inputs
from sdgnn.models.mlp import MLP
from sdgnn.models.registry import model_class
from sdgnn.ops.noise import dropout
from sdgnn.training import loop
from sdgnn.training.depths import choose_depth
from sdgnn.training.evaluate import without_repeats
from sdgnn.training.loop import Recipe, fit_all, seeded
from sdgnn.training.runs import Fit, measure
from sdgnn.training.splits import make_splits

CPU = torch.device("cpu")
BASELINES = [name for name, entry in methods.METHODS.items() if entry.kind == "baseline"]


@pytest.mark.parametrize("kept", [0.02, 1])
def test_the_classifier_is_stock_torch_on_the_whole_concatenation(planted, kept):
    graph = planted("own", features=60)
    x = graph.x * (np.random.default_rng(0).random(graph.x.shape) < kept)
    z = sdgnn.embed(x, graph.edge_index)
    short, recipe = without_repeats(z), Recipe(hidden=16, dropout=0, patience=5)
    assert short.widths == (120, 240)
    data = Inputs(short.matrix, 2, CPU, widths=short.widths)
    (split,) = make_splits(graph.y, "ratios", [0.5], 1, 0)
    ours, stock = MLP(data, 16, 0, 2), reference.classifier(360, 2, recipe)
    with torch.no_grad():
        stock[0].weight.copy_(torch.cat([*ours.blocks[0], *ours.blocks[1]]).T)
        stock[0].bias.copy_(ours.bias)
        stock[3].weight.copy_(ours.output.weight.T)
        stock[3].bias.copy_(ours.output.bias)

    (fit,) = fit_all(lambda _: ours, data, graph.y, [split], recipe)
    dense, y = torch.from_numpy(z), torch.from_numpy(graph.y)
    _, epochs = reference.fit(stock, lambda rows: stock(dense[rows]), y, split, recipe)
    assert len(fit.curves) == epochs < recipe.epochs
    np.testing.assert_allclose(fit.scores, stock(dense).detach(), atol=1e-4)


@pytest.mark.filterwarnings("ignore:There is a performance drop")
@pytest.mark.parametrize("name", BASELINES)
def test_batched_and_single_fits_agree(planted, double, name):
    graph = planted(nodes=60)
    if name == "tangnn":  # few enough neighbours that it samples them all
        ring = np.stack([np.arange(60), np.roll(np.arange(60), 1)])
        graph = replace(graph, adjacency=to_adjacency(ring, 60))
    labels = find_components(graph.adjacency).labels
    data = Inputs(graph.x, 2, CPU, graph.adjacency, component_labels=labels)
    splits = make_splits(graph.y, "ratios", [0.2, 0.6], 2, 0)
    recipe = Recipe(
        8, 0, lr=0.1 if name == "mlp" else 0.01, epochs=25 if name == "mlp" else 4, patience=2
    )
    single, batched = (
        list(
            fit_all(lambda _: model_class(name)(data, 8, 0, 2), data, graph.y, splits, recipe, size)
        )
        for size in (1, 4)
    )
    for one, other in zip(single, batched, strict=True):
        assert len(one.curves) == len(other.curves)
        np.testing.assert_allclose(one.scores, other.scores, atol=1e-4)
    assert name != "mlp" or len({len(fit.curves) for fit in batched}) > 1


def test_a_batch_that_does_not_fit_is_halved(planted, monkeypatch):
    def cramped(build, data, y, splits, recipe):
        if len(splits) > 2:
            raise torch.OutOfMemoryError
        return splits

    monkeypatch.setattr(loop, "fit_together", cramped)
    assert list(fit_all(None, None, None, [1, 2, 3, 4, 5], Recipe(), 5)) == [1, 2, 3, 4, 5]


def test_dropout_keeps_the_mean_and_follows_the_seed():
    with seeded(1, CPU):
        first = dropout(torch.ones(400, 400), 0.7, True)
    with seeded(1, CPU):
        assert torch.equal(first, dropout(torch.ones(400, 400), 0.7, True))
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert (first == 0).float().mean() == pytest.approx(0.7, abs=0.01)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_measures_are_scikit_learns():
    random = np.random.default_rng(0)
    y, scores = random.integers(3, size=80), random.normal(size=(80, 5)) - [0, 0, 0, 0, 99]
    (split,) = make_splits(y, "ratios", [0.3], 1, 0)
    row, both = measure(Fit(split, scores, 0), y), (y[split.test], scores[split.test].argmax(1))
    assert row["accuracy"] == pytest.approx(metrics.accuracy_score(*both))
    assert row["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*both))
    assert row["macro_f1"] == pytest.approx(metrics.f1_score(*both, average="macro"))


def test_depth_is_chosen_for_each_split_on_validation():
    def run(depth, val, test):
        columns = {"repeat": [0, 1], "val_accuracy": val, "accuracy": test, "val_loss": 1 / depth}
        return pd.DataFrame(columns | {"train_ratio": 0.6, "depth": depth})

    chosen = choose_depth([run(2, [0.9, 0.5], [0, 1]), run(4, [0.8, 0.5], [1, 0])])
    assert list(chosen["depth"]) == [2, 4]
    assert list(choose_depth([run(2, 0.9, 0), run(4, 0.8, 0)[:1]])["repeat"]) == [0]


def test_evaluate_is_repeatable_for_every_kind_of_input_and_leaves_the_seed_alone(planted):
    graph, state = planted(), torch.get_rng_state()
    frames = [
        sdgnn.evaluate(z, y, ratios=[0.25, 0.65], repeats=1).drop(columns="seconds")
        for z, y in [
            (graph.x, graph.y),
            (sparse.csr_matrix(graph.x), 7 * graph.y),
            (torch.from_numpy(graph.x), torch.from_numpy(graph.y)),
        ]
    ]
    assert torch.equal(state, torch.get_rng_state())
    assert list(frames[0]["train_ratio"]) == [0.25, 0.65] and frames[0]["accuracy"].min() > 0.7
    assert frames[0].equals(frames[1]) and frames[0].equals(frames[2])


def test_fits_side_by_side_equal_fits_in_turn(planted):
    graph, before, frames = planted(), torch.get_num_threads(), []
    for threads in (3, 1):
        torch.set_num_threads(threads)
        frames.append(sdgnn.evaluate(graph.x.clip(1) - 1, graph.y, [0.25, 0.65], 2))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    assert frames[0].drop(columns="seconds").equals(frames[1].drop(columns="seconds"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": [0, 1]}, "each of 20 rows"),
        ({"y": ["a", "b"] * 10}, "class numbers"),
        ({"y": [1] * 20}, "two classes"),
        ({"z": np.full((20, 2), np.nan)}, "NaN"),
        ({"ratios": [45]}, "between 0 and 0.9"),
        ({"repeats": 0}, "repeats"),
        ({"device": "gpu"}, "Unknown device"),
    ],
)
def test_evaluate_names_bad_input(change, cause):
    with pytest.raises(sdgnn.SdgnnError, match=cause):
        sdgnn.evaluate(**{"z": np.eye(20), "y": [0, 1] * 10} | change)
