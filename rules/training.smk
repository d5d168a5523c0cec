"""Reads graphs and embeddings. Writes runs, and the scores of one fit of each."""

from sdgnn.pipeline import costs
from sdgnn.pipeline.method_code import files_of, installed_release
from sdgnn.protocols import PROTOCOLS

DEPTH = "_depth[0-9]+"
SEARCHING = [name for name, protocol in PROTOCOLS.items() if protocol.searches_depth]
GRAPH_FLAG = " --graph=" + GRAPH_DIR.replace("{dataset}", "{wildcards.dataset:q}")
FIT = (
    "{PYTHON:q} {SCRIPTS:q}/train.py" + GRAPH_FLAG + " --settings={params.settings:q}"
    " --code={params.code:q} --log={log:q}"
)
TRAIN = FIT + " --output={output.table:q} --scores={output.scores:q}"


def run_settings(w):
    return or_exit(plan.run_settings, config, w.protocol, w.dataset, w.method)


def depth_choices(pattern):
    """The files of this method at each depth that validation chooses from."""
    return lambda w: [
        pattern.format(protocol=w.protocol, dataset=w.dataset, method=name)
        for name in plan.fitted_runs(config, w.protocol, w.dataset, w.method)
    ]


def with_depth_grid(kind, protocol):
    """A wildcard constraint for the methods of this kind whose depths each have a job."""
    found = plan.names(config, kind)
    return one_of(name for name in found if plan.takes_depth_grid(plan.method(config, name), protocol))


def method_code(w):
    entry = plan.method(config, w.method)
    return " ".join([code("train.py", *or_exit(files_of, entry))(w), *installed_release(entry)])


def stored_embedding(w):
    """None where validation chooses among embeddings: the job then computes each."""
    settings = run_settings(w)
    has_one = "embedding" in settings and not plan.varies(settings, "embedding")
    return EMBEDDING.format(**w) if has_one else []


def graph_files(w):
    return expand(GRAPH[0] if stored_embedding(w) else GRAPH, dataset=w.dataset)


def searched_architectures(w):
    return expand(paths.ARCHITECTURE, split=range(plan.count_searches(run_settings(w))), **w)


def edited_architecture(w):
    settings = run_settings(w)
    return contents(settings["file"]) if "file" in settings else []


def fitted_parts(w):
    """A long run's fits are made by several jobs, and its own job finds them in the store."""
    run = costs.run_of(w)
    parts = or_exit(costs.count_parts, config, *run)
    return [
        paths.FITTED_PART.format(part=n, parts=parts, leg=costs.legs_of_part(config, run, n, parts), **w)
        for n in range(1, parts + 1)
    ]


def leg_before(pattern, w, leg):
    """The job whose checkpoint this leg goes on from, if any."""
    return pattern.format(**dict(w.items()) | {"leg": leg - 1}) if leg > 1 else []


def may_use_gpu(w):
    return run_settings(w)["device"] != "cpu"


def components_if_used(w):
    entry = plan.method(config, w.method)
    return COMPONENTS.format(**w) if entry.uses_components or entry.kind == "auto" else []


rule fit_part:
    """Some of a long run's fits, into the store, or ten minutes' work on them."""
    input:
        graph=graph_files,
        components=components_if_used,
        embedding=stored_embedding,
        architectures=searched_architectures,
        splits=split_files,
        before=lambda w: leg_before(paths.FITTED_PART, w, int(w.leg)),
        changed=changed("fit_part"),
    output:
        paths.FITTED_PART,
    log:
        paths.log("fit_part/{protocol}/{dataset}/{method}/{part}_of_{parts}_leg_{leg}"),
    wildcard_constraints:
        part="[0-9]+",
        parts="[0-9]+",
        leg="[0-9]+",
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        edited=edited_architecture,
        seconds=lambda w: costs.time_limit(config, w),
        key=key("fit_part"),
    resources:
        **requests("fit_part", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        FIT + " --components={input.components:q}"
        " --embedding={input.embedding:q}"
        " --architectures {input.architectures:q}"
        " --part={wildcards.part} --parts={wildcards.parts} --seconds={params.seconds}"
        " --output={output:q}" + RECEIPT


rule classify:
    """The SDGNN paper's classifier on an embedding."""
    input:
        graph=graph_files,
        embedding=stored_embedding,
        splits=split_files,
        parts=fitted_parts,
        changed=changed("classify"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        paths.log("classify/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        method=plan.pattern(config, "sdgnn"),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        key=key("classify"),
    resources:
        **requests("classify", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        TRAIN + " --embedding={input.embedding:q}" + RECEIPT


rule train_baseline:
    """A baseline at one depth, or a user's own model."""
    input:
        graph=GRAPH,
        components=components_if_used,
        splits=split_files,
        parts=fitted_parts,
        changed=changed("train_baseline"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        paths.log("train_baseline/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        method=plan.pattern(config, "baseline", "own"),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        key=key("train_baseline"),
    resources:
        **requests("train_baseline", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        TRAIN + " --components={input.components:q}" + RECEIPT


rule choose_baseline_depth:
    """For each split, the run at the depth with the best validation score."""
    input:
        runs=depth_choices(RUN),
        scores=depth_choices(SCORES),
        changed=changed("choose_baseline_depth"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        paths.log("choose_depth/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        protocol=one_of(SEARCHING),
        method=with_depth_grid("baseline", SEARCHING[0]),
    params:
        code=code("choose_depth.py"),
        key=key("choose_baseline_depth"),
    resources:
        **requests("choose_baseline_depth"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/choose_depth.py"
        " --runs {input.runs:q}"
        " --depth-scores {input.scores:q}"
        " --output={output.table:q}"
        " --scores={output.scores:q}"
        " --log={log:q}" + RECEIPT


ruleorder: choose_baseline_depth > train_baseline


rule auto:
    """Cheap candidates, weighted on validation nodes. The log says which, for each split."""
    input:
        graph=GRAPH,
        components=COMPONENTS,
        splits=split_files,
        parts=fitted_parts,
        changed=changed("auto"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        paths.log("auto/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        method=one_of(plan.names(config, "auto")),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        key=key("auto"),
    resources:
        **requests("auto", gpu=may_use_gpu),
    conda:
        ENVIRONMENT
    shell:
        TRAIN + " --components={input.components:q}" + RECEIPT


rule majority:
    """The most frequent training class, or the training nodes' mean."""
    input:
        nodes=GRAPH[0],
        splits=split_files,
        changed=changed("majority"),
    output:
        table=RUN,
        scores=SCORES,
    log:
        paths.log("majority/{protocol}/{dataset}/{method}"),
    wildcard_constraints:
        method=one_of(plan.names(config, "majority")),
    params:
        settings=lambda w: as_json(run_settings(w)),
        code=method_code,
        key=key("majority"),
    resources:
        **requests("majority"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        TRAIN + RECEIPT


rule export_splits:
    """The training, validation and test nodes of a dataset's runs."""
    input:
        nodes=GRAPH[0],
        splits=split_files,
        changed=changed("export_splits"),
    output:
        paths.SPLITS,
    log:
        paths.log("export_splits/{protocol}/{dataset}"),
    params:
        settings=lambda w: as_json(plan.split_settings(config, w.protocol, w.dataset, "majority")),
        code=code("export_splits.py"),
        key=key("export_splits"),
    resources:
        **requests("export_splits"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/export_splits.py" + GRAPH_FLAG +
        " --settings={params.settings:q}"
        " --output={output:q}"
        " --log={log:q}" + RECEIPT
