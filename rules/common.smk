"""Checks the configuration, and defines what every rule uses: paths, the interpreter, code digests."""

import json
import os
import re
import sys

from snakemake.settings.types import DeploymentMethod

from sdgnn import methods, storage
from sdgnn.errors import SdgnnError
from sdgnn.pipeline import paths, plan, receipts, workers
from sdgnn.pipeline.code import PACKAGE, digest, link_library
from sdgnn.pipeline.config import prefer_user_to_built_in_budgets, validate
from sdgnn.pipeline.paths import COMPONENTS, EMBEDDING, GRAPH, GRAPH_DIR, RUN, SCORES
from sdgnn.pipeline.reference import chosen_reference


def or_exit(function, *arguments):
    """Call `function`; a mistake in the configuration stops the run without a traceback."""
    try:
        return function(*arguments)
    except (SdgnnError, OSError) as error:
        sys.exit(f"Error: {error}")


or_exit(validate, config, ROOT / "schemas")
prefer_user_to_built_in_budgets(config, workflow.config_settings.overwrite_config)
REFERENCE = or_exit(chosen_reference, config["reference"], ROOT)
if REFERENCE:
    REFERENCE.lend_budget(config, workflow.config_settings.overwrite_config)
or_exit(plan.read_methods, config)

PYTHON = workers.interpreter(sys.executable)
SCRIPTS = ROOT / "workflow_scripts"
ENVIRONMENT = str(ROOT / "envs" / "conda.yaml")

# Snakemake holds OpenMP and BLAS to the job's threads; numba needs telling. glibc is told to
# reuse freed memory, as training frees and allocates the same tensors in every epoch.
EXPORTS = (
    'NUMBA_NUM_THREADS="$OMP_NUM_THREADS"'
    " MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=536870912"
)
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    # The conda environment has the dependencies; this library alone comes from here.
    PYTHON = workers.interpreter("python")
    EXPORTS += f" PYTHONPATH={link_library(Path('.snakemake/library'))}"
shell.prefix(f"set -euo pipefail; export {EXPORTS}; ")


def start_jobs():
    """Called as a run starts. Its jobs learn of both things through their environment."""
    if workflow.local_exec:
        workers.start()
    asked = workflow.dag_settings
    if asked.forceall or asked.forcerun or asked.forcetargets:
        os.environ[receipts.FORCED] = storage.unique_name()


wildcard_constraints:
    dataset=r"[\w-]+",
    method=r"\w+",
    protocol="|".join(plan.PROTOCOLS),


def code(script, *files):
    """A `params` value that changes with the script, these files, and the modules they import.

    A relative path among `files` starts at this library's folder. It is a function, as each
    cluster job reads the workflow again and needs only its own digest.
    """
    return lambda wildcards: digest(SCRIPTS / script, *(PACKAGE / name for name in files))


def as_json(value):
    """Settings as one argument. Call it in a function, or Snakemake reads braces as wildcards."""
    return json.dumps(value, sort_keys=True)


def one_of(names):
    """A wildcard constraint that admits exactly these names."""
    return "|".join(map(re.escape, names)) or "(?!)"
