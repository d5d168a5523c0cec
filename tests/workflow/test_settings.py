import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from sdgnn import SdgnnError, methods
from sdgnn.graphsap.search import SearchRecipe
from sdgnn.pipeline import code, method_code, plan
from sdgnn.protocols import PAPER_RATIOS
from sdgnn.sources.features import DEFAULT_ENCODER
from sdgnn.training.loop import Recipe

ROOT = Path(__file__).parents[2]
DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_bytes())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"Repeats": 2}, "'Repeats'. Did you mean 'repeats'"),
        ({"graphsap": {"search": {"step": 2}}}, "graphsap.search.step'. Did you mean"),
        ({"baselines": {"gnc": {"lr": 0.1}}}, "baselines.gnc"),
        ({"budgets": {"a": {"methods": ["GCN"]}}}, "'GCN'. Did you mean 'gcn'"),
        ({"budgets": {"a": {"datasets": ["cor"]}}}, "'cor'. Did you mean 'cora'"),
        ({"ratios": [45]}, "ratios.0"),
        ({"training": {"lr": "0,01"}}, "training.lr"),
    ],
)
def test_a_mistake_is_named(load_config, given, cause):
    with pytest.raises(SdgnnError, match=cause):
        load_config(given)


def test_numbers_that_arrive_as_text_are_numbers(load_config):
    config = load_config(
        {"ratios": ["0.15"], "graphsap": {"search": {"lr": "1e-3", "unrolled": "False"}}}
    )
    search = config["graphsap"]["search"]
    assert (config["ratios"], search["lr"], search["unrolled"]) == ([0.15], 0.001, False)


def test_the_users_settings_win_over_the_demos(load_config):
    config = load_config({"repeats": 7, "budgets": {"mine": {"methods": ["gcn"], "ratios": [0.3]}}})
    gcn, mlp = (plan.budget(config, "ratios", "karate", name) for name in ("gcn", "mlp"))
    assert (gcn["ratios"], mlp["ratios"], mlp["repeats"]) == ([0.3], [0.25, 0.55], 7)


def test_the_librarys_defaults_are_the_configs():
    assert Recipe(**DEFAULTS["training"]) == Recipe() and list(PAPER_RATIOS) == DEFAULTS["ratios"]
    settings = plan.run_settings(DEFAULTS, "public", "cora", "graphsap_depth2")
    recipe = SearchRecipe(**settings["search"], layer=settings["layer"], lam=settings["lambda"])
    assert recipe == SearchRecipe()
    assert DEFAULTS["encoder"]["model"] == DEFAULT_ENCODER


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"baselines": {"gcn": {"lrr": 0.1}}}, "setting of gcn: 'lrr'. Did you mean 'lr'"),
        ({"methods": {"gcnii": {"settings": {"alpha": [0.1, 2]}}}}, "'alpha' of gcnii: 2 is"),
        ({"methods": {"gnc": {"settings": {"depth": 3}}}}, "Unknown method 'gnc'"),
        ({"methods": {"my net": {"model": "a.py:Net"}}}, "letters, digits"),
        ({"methods": {"a": {"model": "a.py:Net", "training": {"hidden": 8}}}}, "under `settings`"),
        ({"graphsap": {"depths": [2, 300]}}, "depths go up to 256"),
    ],
)
def test_a_mistake_in_a_methods_entry_is_named(load_config, given, cause):
    with pytest.raises(SdgnnError, match=cause):
        load_config(given)


def test_an_entrys_numbers_may_arrive_as_text(load_config):
    entry = {"model": "a.py:Net", "settings": {"eps": ["1e-5", "0"], "act": "relu"}}
    config = load_config({"methods": {"mine": entry | {"training": {"lr": "5e-3"}}}})
    settings = plan.run_settings(config, "public", "cora", "mine")
    assert settings["choices"] == {"arguments.eps": [1e-5, 0]}
    assert (settings["arguments"]["act"], settings["training"]["lr"]) == ("relu", 0.005)


def test_authors_values_hold_beside_the_sdgnn_papers_recipe_alone():
    ratios, public = (plan.run_settings(DEFAULTS, p, "cora", "sat") for p in ("ratios", "public"))
    assert ratios["training"] == DEFAULTS["training"] | methods.METHODS["sat"].training
    assert public["training"] == DEFAULTS["graphsap"]["training"]


def test_another_class_of_the_same_file_changes_the_job(monkeypatch):
    before = plan.run_settings(DEFAULTS, "ratios", "cora", "resgcn")
    monkeypatch.setitem(methods.METHODS, "resgcn", methods.METHODS["densegcn"])
    assert plan.run_settings(DEFAULTS, "ratios", "cora", "resgcn") != before


def test_an_installed_model_is_known_by_its_release(load_config):
    config = load_config({"methods": {"pyg": {"model": "torch_geometric.nn:GAT"}}})
    releases = method_code.installed_release(plan.method(config, "pyg"))
    assert releases[0] == f"torch_geometric-{version('torch-geometric')}.dist-info"


def test_a_changed_method_changes_its_own_rerun_key_alone(tmp_path, monkeypatch):
    package = shutil.copytree(code.PACKAGE, tmp_path / "sdgnn", ignore=lambda *_: ["__pycache__"])
    monkeypatch.setattr(code, "PACKAGE", package)
    monkeypatch.setattr(method_code, "PACKAGE", package)
    scripts = ROOT / "workflow_scripts"
    jobs = {name: [scripts / f"{name}.py"] for name in ("embed", "search_graphsap")}
    for name in ("gcn", "gin", "sdgnn_dgs0", "majority"):
        jobs[name] = [scripts / "train.py", *method_code.files_of(methods.method(name))]

    def keys():
        code.digest.cache_clear()
        code._read.cache_clear()
        return {name: code.digest(*files) for name, files in jobs.items()}

    def affected(file, line):
        before = keys()
        (package / file).write_text((package / file).read_text() + line)
        return {name for name, key in keys().items() if key != before[name]}

    assert affected("models/gcn.py", "# a comment\n") == set()
    assert affected("models/gcn.py", "EDIT = 1\n") == {"gcn"}
    assert affected("aggregation/reassign.py", "EDIT = 1\n") == {"embed", "sdgnn_dgs0"}
    assert affected("training/loop.py", "EDIT = 1\n") == set(jobs) - {"embed", "majority"}
    code._read.cache_clear()
