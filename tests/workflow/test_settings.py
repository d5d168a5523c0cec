import shutil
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
