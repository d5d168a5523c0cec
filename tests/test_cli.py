import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sdgnn import cli
from sdgnn.pipeline.config import validate


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)


def sdgnn(*arguments, python=()):
    command = [sys.executable, *python, "-c", "from sdgnn.cli import main; main()", *arguments]
    return subprocess.run(command, text=True, capture_output=True)


def test_help_lists_the_targets_and_imports_nothing_heavy():
    result = sdgnn("--help", python=["-X", "importtime"])
    for target in "demo", "paper", "sdgnn_paper", "graphsap_paper", "journals", "data":
        assert f"\n  {target} " in result.stdout
    assert not re.search("numpy|torch|snakemake", result.stderr)


def test_init_never_overwrites():
    cli.CONFIG.write_text("mine")
    with pytest.raises(SystemExit, match="exists already"):
        cli.main(["init"])
    assert cli.CONFIG.read_text() == "mine"


def test_every_setting_that_init_suggests_is_valid():
    cli.main(["init"])
    settings = re.sub(r"(?m)^( *)# ( *[a-z]+:)", r"\1\2", cli.CONFIG.read_text())
    config = yaml.safe_load(settings)
    assert {"datasets", "ratios", "pubmed"} <= set(config)
    validate(config, cli.workflow_folder() / "schemas")


def test_a_mistyped_command():
    with pytest.raises(SystemExit, match="sdgnn --help"):
        cli.main(["demo"])


@pytest.mark.parametrize("given", ["-c1", "--cores=1", "-j 1", "--cores", "--profile p"])
def test_all_cores_unless_told_otherwise(given):
    assert "all" in cli.snakemake_command(["demo"])
    assert "all" not in cli.snakemake_command(["demo", *given.split()])


def test_a_given_config_replaces_the_folders():
    cli.CONFIG.touch()
    assert str(cli.CONFIG.absolute()) in cli.snakemake_command([])
    assert str(cli.CONFIG.absolute()) not in cli.snakemake_command(["--configfile", "a", "b"])


def test_a_packaged_profile_is_found_unless_the_folder_has_its_own(tmp_path, monkeypatch):
    (packaged := tmp_path / "workflow/envs/slurm").mkdir(parents=True)
    monkeypatch.setattr(cli, "workflow_folder", lambda: tmp_path / "workflow")
    assert cli.snakemake_command(["--profile", "envs/slurm"])[-1] == str(packaged)
    assert cli.snakemake_command(["--profile=envs/slurm"])[-1] == f"--profile={packaged}"
    Path("envs/slurm").mkdir(parents=True)
    assert cli.snakemake_command(["--profile", "envs/slurm"])[-1] == "envs/slurm"


def test_init_then_run_shows_the_cause_of_a_failure():
    cli.main(["init"])
    Path("nodes.csv").write_text("id,x,label\na,1,p\na,2,q\nb,3,q\n")
    Path("edges.csv").write_text("source,target\na,b\n")
    result = sdgnn("run", "results/graphs/mine/nodes.parquet")
    assert result.returncode == 1
    assert re.search("^Error: nodes.csv.*'a'", result.stderr, re.MULTILINE)
    assert "Traceback" not in result.stderr


def test_the_quick_config_is_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = cli.snakemake_command(["paper", "--configfile", "config/quick.yaml"])
    assert command[-1] == str(cli.workflow_folder() / "config/quick.yaml")
    assert cli.snakemake_command(["--configfile=config.yaml"])[-1] == "--configfile=config.yaml"


@pytest.fixture
def read_only(monkeypatch):
    """Permissions do not bind root, so the system's answer is changed for the listed folders."""
    folders, access = [], os.access

    def answer(path, mode):
        return access(path, mode) and not (mode == os.W_OK and Path(path) in folders)

    monkeypatch.setattr(os, "access", answer)
    return folders


def test_a_read_only_working_folder_is_named(read_only, tmp_path):
    read_only.append(tmp_path)
    with pytest.raises(SystemExit, match="is read-only"):
        cli.snakemake_environment(["demo"])
    assert cli.snakemake_environment(["demo", "--directory", str(tmp_path.parent)])


def test_with_a_read_only_home_the_caches_move_but_its_models_are_found(
    read_only, tmp_path, monkeypatch
):
    (models := tmp_path / "home/.cache/huggingface").mkdir(parents=True)
    read_only.append(models.parent)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CACHE_HOME", "HF_HOME"):
        monkeypatch.delenv(name, raising=False)
    environment = cli.snakemake_environment([])
    assert environment["XDG_CACHE_HOME"] == str(tmp_path / ".snakemake/cache")
    assert environment["HF_HOME"] == str(models)
