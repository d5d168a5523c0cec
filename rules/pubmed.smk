"""Reads `pubmed.files` or E-utilities, and for the demo a synthetic corpus.

Writes results/pubmed/<study>/ (study `main` or `synthetic`), results/pubmed/datasets/<dataset>/
and results/graphs/<dataset>/ for the journals and the whole year subgraph.
"""

from sdgnn.pubmed import plan as pubmed_plan
from sdgnn.pubmed.files import checksum_file

PUBMED_FILES = or_exit(pubmed_plan.local_files, config)
PUBMED_SEARCHES = or_exit(pubmed_plan.searches, config)

JOURNALS = pubmed_plan.journal_datasets(config)
SYNTHETIC_JOURNALS = pubmed_plan.SYNTHETIC_JOURNALS
PUBMED_DATASETS = [*JOURNALS, pubmed_plan.CORPUS, *SYNTHETIC_JOURNALS]

STUDY = "results/pubmed/{study}"
STUDY_DATASET = "results/pubmed/datasets/{dataset}"
DOWNLOAD = "results/pubmed/downloads/{source}"
SYNTHETIC_XML = "results/pubmed/synthetic/synthetic.xml"
PUBMED_DOWNLOADS = [ENCODER, *expand(DOWNLOAD + ".xml.gz", source=PUBMED_SEARCHES)]

# Not a rule's `params`: another address must not fetch the records again.
EUTILS = as_json(config["pubmed"]["eutils"])


wildcard_constraints:
    study="main|synthetic",


def made_source(w):
    """The inputs of a source that the workflow makes itself; none for a user's file."""
    if w.study == "synthetic":
        return {"file": SYNTHETIC_XML, "report": []}
    if w.source in PUBMED_SEARCHES:
        stem = DOWNLOAD.format(source=w.source)
        return {"file": stem + ".xml.gz", "report": stem + ".json"}
    return {"file": [], "report": []}


def source_file(w):
    return made_source(w)["file"] or str(PUBMED_FILES[w.source])


def source_contents(w):
    if made_source(w)["file"]:
        return []
    return contents(PUBMED_FILES[w.source], checksum_file(PUBMED_FILES[w.source]))


def mesh_tree_contents(w):
    mesh_tree = pubmed_plan.label_rule(config, w.study)["mesh_tree"]
    return contents(mesh_tree) if mesh_tree else []


def parsed_files(w):
    sources = ["synthetic"] if w.study == "synthetic" else [*PUBMED_FILES, *PUBMED_SEARCHES]
    return expand(STUDY + "/records/{source}.parquet", study=w.study, source=sources)


def study_files(w):
    or_exit(pubmed_plan.journal_of, config, w.dataset)
    names = ["years.parquet", "journals.parquet", "papers.parquet", "edges.npz"]
    return expand(STUDY + "/{name}", study=pubmed_plan.study_of(w.dataset), name=names)


def encoder_threads(w):
    """On one machine the shards share its cores; a cluster's `max-threads` is the only limit."""
    cores = workflow.resource_settings.cores
    return min(8, max(1, cores // int(w.shards))) if cores and workflow.local_exec else 8


def shard_files(w):
    shards = pubmed_plan.shards(config, w.dataset)
    pattern = STUDY_DATASET + "/vectors_{shard}_of_{shards}.npz"
    return expand(pattern, dataset=w.dataset, shard=range(shards), shards=shards)


rule download_pubmed:
    """Fetch the records of one journal, or of `pubmed.query`, from E-utilities."""
    input:
        before_download,
    output:
        records=DOWNLOAD + ".xml.gz",
        report=DOWNLOAD + ".json",
    log:
        "results/logs/download_pubmed/{source}.log",
    wildcard_constraints:
        source=one_of(PUBMED_SEARCHES),
    params:
        search=lambda w: as_json(PUBMED_SEARCHES[w.source]),
    resources:
        **requests("download_pubmed"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/download_pubmed.py"
        " --search={params.search:q}"
        " --service={EUTILS:q}"
        " --records={output.records:q}"
        " --report={output.report:q}"
        " --log={log:q}"


rule synthetic_pubmed:
    """Generate the demo's synthetic records."""
    input:
        changed=changed("synthetic_pubmed"),
    output:
        records=SYNTHETIC_XML,
    log:
        "results/logs/synthetic_pubmed.log",
    params:
        code=code("synthetic_pubmed.py"),
        key=key("synthetic_pubmed"),
    resources:
        **requests("synthetic_pubmed"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/synthetic_pubmed.py"
        " --output={output.records:q}"
        " --log={log:q}" + RECEIPT


rule parse_pubmed:
    """Stream one source file into a table of its records and deletions."""
    input:
        unpack(made_source),
        changed=changed("parse_pubmed"),
    output:
        records=STUDY + "/records/{source}.parquet",
    log:
        "results/logs/parse_pubmed/{study}/{source}.log",
    wildcard_constraints:
        source=r"[\w-]+",
    params:
        file=source_file,
        content=source_contents,
        code=code("parse_pubmed.py"),
        key=key("parse_pubmed"),
    resources:
        **requests("parse_pubmed"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/parse_pubmed.py"
        " --file={params.file:q}"
        " --report={input.report:q}"
        " --output={output.records:q}"
        " --log={log:q}" + RECEIPT


rule select_years:
    """Apply replacements and deletions across the files, then keep the chosen years."""
    input:
        records=parsed_files,
        changed=changed("select_years"),
    output:
        papers=STUDY + "/years.parquet",
        journals=STUDY + "/journals.parquet",
    log:
        "results/logs/select_years/{study}.log",
    params:
        years=lambda w: as_json(pubmed_plan.years(config, w.study)),
        code=code("select_years.py"),
        key=key("select_years"),
    resources:
        **requests("select_years"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/select_years.py"
        " --records {input.records:q}"
        " --years={params.years:q}"
        " --papers={output.papers:q}"
        " --journals={output.journals:q}"
        " --log={log:q}" + RECEIPT


rule label_papers:
    """Label the papers by their MeSH topics, and link them by their citations."""
    input:
        papers=STUDY + "/years.parquet",
        journals=STUDY + "/journals.parquet",
        changed=changed("label_papers"),
    output:
        papers=STUDY + "/papers.parquet",
        edges=STUDY + "/edges.npz",
        funnel=STUDY + "/funnel.parquet",
    log:
        "results/logs/label_papers/{study}.log",
    params:
        settings=lambda w: as_json(pubmed_plan.label_rule(config, w.study)),
        mesh_tree=mesh_tree_contents,
        code=code("label_papers.py"),
        key=key("label_papers"),
    resources:
        **requests("label_papers"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/label_papers.py"
        " --study=results/pubmed/{wildcards.study:q}"
        " --rule={params.settings:q}"
        " --log={log:q}" + RECEIPT


rule split_journal:
    """Take the nodes, edges and texts of one journal, or of the whole year subgraph."""
    input:
        study=study_files,
        changed=changed("split_journal"),
    output:
        nodes=STUDY_DATASET + "/nodes.parquet",
        edges=STUDY_DATASET + "/edges.npz",
        texts=STUDY_DATASET + "/texts.parquet",
    log:
        "results/logs/split_journal/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(PUBMED_DATASETS),
    params:
        study=lambda w: pubmed_plan.study_of(w.dataset),
        journal=lambda w: as_json(pubmed_plan.journal_of(config, w.dataset)),
        code=code("split_journal.py"),
        key=key("split_journal"),
    resources:
        **requests("split_journal"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/split_journal.py"
        " --study=results/pubmed/{params.study:q}"
        " --journal={params.journal:q}"
        " --output=results/pubmed/datasets/{wildcards.dataset:q}"
        " --log={log:q}" + RECEIPT


rule encode_papers:
    """Encode one shard of a dataset's papers, taking from the cache what it has."""
    input:
        texts=STUDY_DATASET + "/texts.parquet",
        encoder=ENCODER,
        changed=changed("encode_papers"),
    output:
        vectors=temp(STUDY_DATASET + "/vectors_{shard}_of_{shards}.npz"),
    log:
        "results/logs/encode_papers/{dataset}/{shard}_of_{shards}.log",
    wildcard_constraints:
        shard=r"\d+",
        shards=r"\d+",
    threads: encoder_threads
    params:
        model=lambda w: config["encoder"]["model"],
        precision=config["encoder"]["precision"],
        code=code("encode_papers.py"),
        key=key("encode_papers"),
    resources:
        **requests("encode_papers", gpu=True),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/encode_papers.py"
        " --texts={input.texts:q}"
        " --shard={wildcards.shard:q}"
        " --shards={wildcards.shards:q}"
        " --model={params.model:q}"
        " --precision={params.precision:q}"
        " --device={config[device]:q}"
        " --cache={TEXT_CACHE:q}"
        " --output={output.vectors:q}"
        " --log={log:q}" + RECEIPT


rule pubmed_graph:
    """Join a dataset's nodes, edges and vectors into the one graph format."""
    input:
        nodes=STUDY_DATASET + "/nodes.parquet",
        edges=STUDY_DATASET + "/edges.npz",
        shards=shard_files,
        changed=changed("pubmed_graph"),
    output:
        graph=GRAPH,
    log:
        "results/logs/pubmed_graph/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(PUBMED_DATASETS),
    params:
        code=code("pubmed_graph.py"),
        key=key("pubmed_graph"),
    resources:
        **requests("pubmed_graph"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/pubmed_graph.py"
        " --dataset=results/pubmed/datasets/{wildcards.dataset:q}"
        " --shards {input.shards:q}"
        " --graph=results/graphs/{wildcards.dataset:q}"
        " --log={log:q}" + RECEIPT
