"""Gives every rule its memory, runtime and software, and says which rules stay local."""

import math

import psutil

from sdgnn.pipeline.resources import estimate

LONGEST_RUNTIME = workflow.global_resources.get("longest_runtime").value


# Downloads need the network, and the two pages the command's targets: a cluster's job sees
# neither. The rest take seconds, and are not worth a place in its queue.
localrules:
    benchmark_graph,
    built_in_graph,
    choose_baseline_depth,
    choose_graphsap_depth,
    download_benchmark,
    download_pubmed,
    export_diversity,
    export_predictions,
    export_splits,
    fetch_encoder,
    figure,
    majority,
    report_page,
    results_page,
    split_journal,
    synthetic_pubmed,
    table,
    tsne,


def requests(name):
    """A rule's resources, which each retry doubles. `set-resources` has the last word."""
    given = workflow.resource_settings._parsed_overwrite_resources.get(name, {})
    cuda_mb = 4000 if "gres" in given or "gpu" in given else 0

    def mem_mb(wildcards, input, attempt):
        return math.ceil(estimate(name, config, wildcards, input).mb + cuda_mb) * 2 ** (attempt - 1)

    def runtime(wildcards, input, attempt):
        minutes = math.ceil(estimate(name, config, wildcards, input).minutes + 15)
        return min(minutes * 2 ** (attempt - 1), LONGEST_RUNTIME or math.inf)

    return [{"mem_mb": mem_mb, "runtime": runtime}, given]


for each in workflow.rules:
    if each.shellcmd:
        for request in requests(each.name):
            each.resources.update(request)
        each.conda_env = str(ROOT / "envs" / "conda.yaml")

# On one machine, jobs share its memory unless --resources says otherwise. A job that asks for
# more than all of it runs alone.
on_one_machine = workflow.is_main_process and workflow.resource_settings.nodes is None
if on_one_machine and "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", int(0.85 * psutil.virtual_memory().total / 1e6))


onstart:
    # While it limits the rate of jobs, Snakemake 9.27 starts one more endless timer for each job
    # that ends, and some hundreds of them fill a core. Its default limit holds nothing back here.
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
