"""SDGNN's aggregation.

Reads   results/graphs/<dataset>/
Writes  results/graphs/<dataset>/components.npz and results/embeddings/<dataset>/<method>/
"""


def aggregation_threads(wildcards):
    """A benchmark's job is mostly start-up, and would only wait for a second core to be free."""
    return 2 if wildcards.dataset in (*USER_DATASETS, "pubmed_corpus") else 1


rule components:
    """Find the connected components of every node's neighbourhood."""
    input:
        edges=GRAPH_DIR + "/edges.npz",
        changed=changed("components"),
    output:
        components=COMPONENTS,
    log:
        paths.log("components/{dataset}"),
    params:
        code=code("components.py"),
        graph=GRAPH_DIR,
        key=key("components"),
    threads: aggregation_threads
    resources:
        **requests("components"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/components.py"
        " --graph={params.graph:q}"
        " --output={output.components:q}"
        " --log={log:q}" + RECEIPT


rule embed:
    """Compute one SDGNN embedding. It uses no labels, so every split shares it."""
    input:
        edges=GRAPH_DIR + "/edges.npz",
        features=GRAPH_DIR + "/features.npz",
        components=COMPONENTS,
        changed=changed("embed"),
    output:
        embedding=directory(EMBEDDING),
    log:
        paths.log("embed/{dataset}/{method}"),
    wildcard_constraints:
        method=plan.pattern(config, "sdgnn"),
    params:
        settings=lambda w: as_json(or_exit(plan.embedding_options, config, w.method)),
        code=code("embed.py"),
        graph=GRAPH_DIR,
        key=key("embed"),
    threads: aggregation_threads
    resources:
        **requests("embed"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/embed.py"
        " --graph={params.graph:q}"
        " --components={input.components:q}"
        " --settings={params.settings:q}"
        " --output={output.embedding:q}"
        " --log={log:q}" + RECEIPT
