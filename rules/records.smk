"""Reads `pubmed.files` or E-utilities, the MeSH tree and `pubmed.citations`; the demo's records are
synthetic. Writes results/pubmed/downloads/, the tree, and each source as a table of records."""

from sdgnn.pubmed import plan as pubmed_plan
from sdgnn.pubmed.files import checksum_file

PUBMED_FILES, PUBMED_UNREAD = or_exit(pubmed_plan.local_files, config)
PUBMED_REQUESTS = or_exit(pubmed_plan.downloads, config, PUBMED_FILES)
CITATION_FILE = or_exit(pubmed_plan.user_file, config, "citations")
FILTERED_CITATIONS = paths.STUDY.format(study="main") + "/citations.parquet" if CITATION_FILE else []

MESH_SOURCE = or_exit(pubmed_plan.mesh_source, config)
MESH_DOWNLOAD = paths.MESH_DOWNLOAD.format(source=pubmed_plan.source_name("mesh", MESH_SOURCE))
MESH_TREE = MESH_DOWNLOAD if pubmed_plan.is_address(MESH_SOURCE) else paths.MESH_TREE
# A study of local files must not need the network for the tree alone.
MESH_AT_HAND = (
    MESH_SOURCE != pubmed_plan.NLM_MESH or bool(PUBMED_REQUESTS) or Path(MESH_DOWNLOAD).exists()
)

PUBMED_DOWNLOADS = [
    ENCODER,
    MESH_TREE,
    *expand(paths.PUBMED_DOWNLOAD + ".xml.gz", source=PUBMED_REQUESTS),
]

# Not a rule's `params`: another address must not fetch the records again.
EUTILS = as_json(config["pubmed"]["eutils"])


wildcard_constraints:
    study=one_of(pubmed_plan.STUDIES),


def made_source(w):
    """The inputs of a source that the workflow makes itself; none for a user's file."""
    if w.study == "synthetic":
        return {"file": paths.SYNTHETIC_XML, "report": []}
    if w.source in PUBMED_REQUESTS:
        stem = paths.PUBMED_DOWNLOAD.format(source=w.source)
        return {"file": stem + ".xml.gz", "report": stem + ".json"}
    return {"file": [], "report": []}


def source_file(w):
    return made_source(w)["file"] or str(PUBMED_FILES[w.source])


def source_contents(w):
    if made_source(w)["file"]:
        return []
    return contents(PUBMED_FILES[w.source], checksum_file(PUBMED_FILES[w.source]))


def parsed_files(study):
    """In the order in which they apply."""
    sources = ["synthetic"] if study == "synthetic" else list(PUBMED_FILES or PUBMED_REQUESTS)
    return expand(paths.STUDY + "/records/{source}.parquet", study=study, source=sources)


rule download_pubmed:
    """Fetch the records of one journal, of `pubmed.query` or of a list of PMIDs from E-utilities."""
    input:
        before_download,
    output:
        records=paths.PUBMED_DOWNLOAD + ".xml.gz",
        report=paths.PUBMED_DOWNLOAD + ".json",
    log:
        paths.log("download_pubmed/{source}"),
    wildcard_constraints:
        source=one_of(PUBMED_REQUESTS),
    params:
        request=lambda w: as_json(PUBMED_REQUESTS[w.source]),
    resources:
        **requests("download_pubmed"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/download_pubmed.py"
        " --request={params.request:q}"
        " --service={EUTILS:q}"
        " --records={output.records:q}"
        " --report={output.report:q}"
        " --log={log:q}"


rule synthetic_pubmed:
    """Generate the demo's synthetic records."""
    input:
        changed=changed("synthetic_pubmed"),
    output:
        records=paths.SYNTHETIC_XML,
    log:
        paths.log("synthetic_pubmed"),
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
        records=paths.STUDY + "/records/{source}.parquet",
    log:
        paths.log("parse_pubmed/{study}/{source}"),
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


rule download_mesh:
    """Fetch the MeSH tree from NLM, or from the address in `pubmed.mesh`."""
    input:
        before_download,
    output:
        tree=MESH_DOWNLOAD,
    log:
        paths.log("download_mesh"),
    resources:
        **requests("download_mesh"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/mesh_tree.py"
        " --source={MESH_SOURCE:q}"
        " --output={output.tree:q}"
        " --log={log:q}"


rule read_mesh:
    """Store a user's copy of the MeSH tree compactly."""
    input:
        changed=changed("read_mesh"),
    output:
        tree=paths.MESH_TREE,
    log:
        paths.log("read_mesh"),
    params:
        source=lambda w: MESH_SOURCE,
        content=lambda w: contents(MESH_SOURCE),
        code=code("mesh_tree.py"),
        key=key("read_mesh"),
    resources:
        **requests("read_mesh"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/mesh_tree.py"
        " --source={params.source:q}"
        " --output={output.tree:q}"
        " --log={log:q}" + RECEIPT


rule filter_citations:
    """Stream `pubmed.citations`, and keep the citations among the records."""
    input:
        records=parsed_files("main"),
        changed=changed("filter_citations"),
    output:
        links=paths.STUDY.format(study="main") + "/citations.parquet",
    log:
        paths.log("filter_citations"),
    params:
        collection=lambda w: CITATION_FILE,
        content=lambda w: contents(CITATION_FILE),
        code=code("filter_citations.py"),
        key=key("filter_citations"),
    resources:
        **requests("filter_citations"),
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/filter_citations.py"
        " --collection={params.collection:q}"
        " --records {input.records:q}"
        " --output={output.links:q}"
        " --log={log:q}" + RECEIPT
