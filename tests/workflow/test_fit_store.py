"""A fit is made once, and never taken for another."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sdgnn.graphs.store import save_graph
from sdgnn.pipeline import costs, plan, receipts
from sdgnn.pipeline.fitting import Run
from sdgnn.training import baseline
from sdgnn.training.learner import fit_splits
from sdgnn.training.runs import run_row

SMALL = {"ratios": [0.3], "repeats": 2, "training": {"epochs": 4, "hidden": 8}, "device": "cpu"}


@pytest.fixture
def graph(planted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_graph(planted(), tmp_path / "results/graphs/mine")
    return tmp_path / "results/graphs/mine"


@pytest.fixture
def made(monkeypatch):
    """The splits that baselines were trained on."""
    splits, fit = [], baseline.Baseline.fit

    def counted(*arguments):
        for each in fit(*arguments):
            splits.append(each.split)
            yield each

    monkeypatch.setattr(baseline.Baseline, "fit", counted)
    return splits


@pytest.fixture
def run(graph, load_config):
    def make(code="code", **changes):
        return Run(
            graph, plan.run_settings(load_config(SMALL | changes), "ratios", "mine", "gcn"), code
        )

    return make


def table(rows):
    return pd.DataFrame(rows).drop(columns=["seconds", "cpu_seconds"], errors="ignore")


def test_more_ratios_repeats_and_choices_reuse_fits_and_give_a_fresh_runs_rows(run, made):
    run().fits()
    lists = {"gcn": {"training": {"lr": [0.01, 0.2]}}}
    larger = run(ratios=[0.1, 0.3], repeats=3, methods=lists)
    rows = table(fit.row for fit in larger.fits())
    assert len(made) == 2 * 2 * 3

    fresh = fit_splits(larger.problem, larger.settings, larger.splits)
    assert rows.equals(table(run_row(fit, larger.problem.y, larger.settings) for fit in fresh))


def test_a_killed_job_keeps_the_fits_that_it_finished(run, made, monkeypatch):
    fit = baseline.Baseline.fit

    def interrupted(*arguments):
        yield next(fit(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(baseline.Baseline, "fit", interrupted)
        run().fits()
    run().fits()
    assert [split.repeat for split in made] == [0, 1]


def test_the_parts_of_a_run_make_each_fit_once(run, made):
    lists = {"gcn": {"training": {"lr": [0.01, 0.2]}}}
    for part in (1, 2, 3):
        run(repeats=4, methods=lists).fit_part(part, 3)
        assert len(made) == (3, 6, 8)[part - 1]
    assert len(run(repeats=4, methods=lists).fits()) == 4 and len(made) == 8


def test_the_legs_of_a_part_go_on_from_each_other(run, made, graph):
    for _ in range(3):
        run(repeats=1).fit_part(1, 1, deadline=0)
        assert not made and len(list(graph.parents[1].rglob("*-unfinished.npz"))) == 1
    run(repeats=1).fit_part(1, 1, deadline=0)
    assert len(made) == 1 and not list(graph.parents[1].rglob("*-unfinished.npz"))
    pieced = table(fit.row for fit in run(repeats=1).fits())
    assert pieced.equals(table(fit.row for fit in run("anew", repeats=1).fits()))


@pytest.mark.parametrize(
    "change", ["code", "seed", "setting", "x", "edges", "y", "force", "damage"]
)
def test_no_fit_is_stale(change, run, made, graph, planted, monkeypatch):
    files, stored = [fit.file for fit in run().fits()], planted()
    changed = {"x": stored.x + 1, "y": np.roll(stored.y, 1), "edges": planted(seed=1).adjacency}
    if change in changed:
        field = change.replace("edges", "adjacency")
        save_graph(replace(stored, **{field: changed[change]}), graph)
    if change == "force":
        monkeypatch.setenv(receipts.FORCED, "this run")
    for file in files if change == "damage" else []:
        file.write_bytes(file.read_bytes()[:-100])
    changes = {
        "code": {"code": "edited"},
        "seed": {"seed": 1},
        "setting": {"baselines": {"gcn": {"lr": 0.2}}},
    }
    for _ in range(2):
        run(**changes.get(change, {})).fits()
        assert len(made) == 4
    if change in ("code", *changed):
        assert not any(file.exists() for file in files)


def test_a_long_run_is_spread_over_short_jobs_which_add_up_to_it(load_config, monkeypatch):
    config, run = load_config({}), {"protocol": "ratios", "dataset": "film", "method": "sat"}
    parts = costs.count_parts(config, *run.values())
    each = [
        costs.of_job("fit_part", config, run | {"part": n, "parts": parts, "leg": 1}).cpu_seconds
        for n in range(1, parts + 1)
    ]
    assert parts > 1 and max(each) < costs.JOB_SECONDS + 1
    assert costs.of_job("train_baseline", config, run).cpu_seconds < 1
    assert costs.count_parts(config, "ratios", "texas", "gcn") == 0

    monkeypatch.setattr(costs, "JOB_SECONDS", 10**9)
    monkeypatch.setattr(costs, "LEG_SECONDS", 10**9)
    whole = costs.of_job("train_baseline", config, run).cpu_seconds
    assert sum(each) == pytest.approx(whole, rel=0.01)


def test_a_long_search_is_made_in_legs_which_add_up_to_it(load_config, monkeypatch):
    config = load_config({})
    run = {
        "protocol": "random_60_20_20",
        "dataset": "coauthor_physics",
        "method": "graphsap_depth64",
    }
    legs = costs.legs_of_search(config, costs.run_of(run))
    each = [costs.of_job("search_leg", config, run | {"leg": n}) for n in range(1, legs)]
    seconds = [cost.cpu_seconds for cost in (*each, costs.of_job("search_graphsap", config, run))]
    assert legs > 1 and max(seconds) < costs.LEG_SECONDS + 1

    monkeypatch.setattr(costs, "LEG_SECONDS", 10**9)
    whole = costs.of_job("search_graphsap", config, run).cpu_seconds
    assert sum(seconds) == pytest.approx(whole, rel=0.01)
