"""Each setting, changed in turn, reaches a job or is refused."""

import re
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
import yaml
from snakemake.api import SnakemakeApi
from snakemake.iocontainers import Wildcards
from snakemake.settings.types import ConfigSettings, OutputSettings, Quietness, ResourceSettings

from sdgnn import SdgnnError, methods, storage
from sdgnn.pipeline import entries, plan, reference
from sdgnn.protocols import PROTOCOLS

ROOT = Path(__file__).parents[2]
DEFAULTS = yaml.safe_load((ROOT / "config.yaml").read_bytes())

# For a setting whose default does not suggest another value.
OTHER = {
    "device": "cpu",
    "reference": "reference",
    "monitor": "roc_auc",
    "activation": "none",
    "layer": "gat",
    "fusion": "mean",
    "strategy": "dgs2",
    "ratios": [0.3],
    "depths": [3],
    "years": [2019],
    "journals": ["Oecologia"],
    "topics": "qualifier",
    "label": "count",
    "precision": "bfloat16",
    "model": "tfidf",
    "query": "cancer",
    "url": "http://127.0.0.1:1/",
    "email": "someone@example.org",
    "mirror": "mirror",
    "files": ["some.xml"],
    **dict.fromkeys(["citations", "mesh", "mesh_tree"], "some.xml"),
    "datasets": {"mine": {"nodes": "some.csv", "edges": "some.csv", "label": "a"}},
    "budgets": {"mine": {"methods": ["gcn"], "repeats": 3}},
    "baselines": {"gcn": {"lr": 0.123}},
    "methods": {"gcn": {"title": "Another title"}},
    "architectures": {"cora": "some.xml"},
    "tables": {"overview": {"title": "Another title"}},
    "figures": {"curves": {"title": "Another title"}},
    "targets": {"demo": ["overview"]},
    "include": ["accuracy_cora"],
    "exclude": ["overview"],
}
JOB = {"dataset": "cora", "protocol": "ratios", "study": "main", "split": "0"}
JOURNAL = {"dataset": "journal_1", "shard": "0", "shards": "2"}
SAMPLES = {
    "user_graph": {"dataset": "mine"},
    "embed": [{"method": "sdgnn_dbscan"}, {"method": "sdgnn_sgcn"}],
    "classify": {"method": "sdgnn_dgs0"},
    "train_baseline": {"method": "gcn"},
    "search_graphsap": {"method": "graphsap_depth2"},
    "search_leg": {"method": "graphsap_depth2", "leg": "1"},
    "train_graphsap": [{"method": "graphsap_depth2"}, {"method": "graphsap_edited"}],
    "choose_graphsap_depth": {"method": "graphsap"},
    "table": [{"name": "accuracy_cora"}, {"name": "overview"}],
    "figure": {"name": "curves"},
    "tsne": {"method": "gcn"},
    "download_benchmark": {"file": "ind.cora.x"},
    "split_journal": JOURNAL,
    "encode_papers": JOURNAL,
    "pubmed_graph": JOURNAL,
}


def leaves(config, path=()):
    for key, value in config.items():
        if isinstance(value, dict) and key not in OTHER:
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key)


def other_value(key, value):
    if key in OTHER:
        return OTHER[key]
    if isinstance(value, bool):
        return not value
    assert isinstance(value, int | float | str), f"add another value of {key!r} to OTHER"
    return value + "x" if isinstance(value, str) else value + 1 if value >= 1 else value / 2


def evaluate(item, wildcards):
    try:
        value = item(wildcards) if callable(item) else item
        return re.sub(r" at 0x\w+", "", str(value))
    except (Exception, SystemExit):  # this sample is no job under this config
        return None


def jobs(given):
    """The command, inputs and parameters of a sample of each rule's jobs."""
    found = {}
    with SnakemakeApi(OutputSettings(quiet={Quietness.ALL})) as api:
        settings = ResourceSettings(cores=1), ConfigSettings(config=given)
        workflow = api.workflow(*settings, snakefile=ROOT / "Snakefile")._workflow
        searches = list(workflow.globals["PUBMED_REQUESTS"])
        for rule in workflow.rules:
            samples = SAMPLES.get(rule.name, {"source": (searches or [""])[0]})
            skipped = rule.params.get("key"), rule.params.get("code"), rule.input.get("changed")
            items = [item for item in (*rule.params, *rule.input) if item not in skipped]
            in_command = re.findall(r"{([A-Z_]+)", rule.shellcmd or "")
            items += [rule.shellcmd, *(workflow.globals[name] for name in in_command)]
            for number, sample in enumerate(samples if isinstance(samples, list) else [samples]):
                values = {name: (JOB | sample).get(name, "") for name in rule.wildcard_names}
                wildcards = Wildcards(fromdict=values)
                found[rule.name, number] = [evaluate(item, wildcards) for item in items]
        found["asked for"] = workflow.globals["CATALOGUE"].reported(["report"])
    return found


def test_each_key_of_the_config_reaches_a_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mirror").mkdir()
    index = {"commit": "a", "budget": reference.budget_of(DEFAULTS), "runs": {}}
    storage.write_json(tmp_path / "reference" / reference.INDEX, index)
    (tmp_path / "some.xml").write_text("<PubmedArticleSet/>")
    (tmp_path / "some.csv").write_text("id,a\n")
    before, ignored = jobs({}), []
    assert jobs({}) == before
    for path in leaves(DEFAULTS):
        given = other_value(path[-1], reduce(getitem, path, DEFAULTS))
        for key in reversed(path):
            given = {key: given}
        if jobs(given) == before:
            ignored.append(".".join(path))
    assert ignored == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_setting_of_each_method_reaches_its_job_under_each_protocol(load_config, protocol):
    base = load_config({"graphsap": {"architectures": {"cora": "mine.json"}}})

    def job(config, name):
        depths = plan.depths(config, protocol, "cora", name)
        return [
            plan.run_settings(config, protocol, "cora", each)
            for each in [f"{name}_depth{depth}" for depth in depths] or [name]
        ]

    tried = 0
    for name, method in methods.METHODS.items():
        before = job(base, name)
        for key, (place, _) in entries.places(method).items():
            group, _, inner = place.partition(".")
            now = before[0][group].get(inner, 1) if inner else before[0][group]
            value = other_value(inner or key, now)
            if value == now:  # the name already stands for that value
                continue
            given = [{"methods": {name: {"settings": {key: value}}}}]
            given += [{"baselines": {name: {key: value}}}] * (method.kind == "baseline")
            for change in given:
                config, tried = base | change, tried + 1
                if job(config, name) == before:
                    with pytest.raises(SdgnnError, match="has no effect"):
                        plan.check_methods(config)
    assert tried > 500
