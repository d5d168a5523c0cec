"""Reads runs, scores, embeddings' timings, architectures and graph counts. Writes results/tables/,
results/figures/, the report, and the results page. The entries of `tables` and `figures` in the
configuration say what each is made of."""

from functools import cache

from sdgnn.errors import unknown
from sdgnn.pipeline.catalogue import Catalogue, shareable, wanted

CATALOGUE = Catalogue(config, JOURNALS)
DATASETS = [*BENCHMARKS, *BUILT_IN, *USER_DATASETS, *JOURNALS, *SYNTHETIC_JOURNALS, "pubmed_corpus"]
TSNE = "results/tsne/{protocol}/{dataset}/{method}.npz"
PUBLISHED = sorted(PACKAGE.glob("reporting/data/*.csv"))
TEMPLATES = sorted(PACKAGE.glob("reporting/templates/*.jinja"))

# What each kind of table or figure reads for each of its runs. Figures read the run as well.
SOURCES = {
    "ratios": [RUN],
    "datasets": [RUN],
    "graphs": [GRAPH[0]],
    "seconds": [GRAPH[0], EMBEDDING],
    "funnel": ["results/pubmed/{dataset}/funnel.parquet"],
    "tsne": [GRAPH[0], TSNE],
    "depth": [],
    "curves": [SEARCH_CURVES, CURVES],
    "architecture": [ARCHITECTURE],
}


@cache
def get_spec(name):
    spec = or_exit(CATALOGUE.spec, name)
    known = ["main", "synthetic"] if spec["kind"] == "funnel" else DATASETS
    for dataset in spec["datasets"]:
        if dataset not in known and not Path(GRAPH[0].format(dataset=dataset)).exists():
            sys.exit(f"Error: in {name}: {unknown('dataset', dataset, known)}")
    return spec


def get_files(name, patterns=None):
    spec = get_spec(name)
    patterns = patterns or SOURCES[spec["kind"]]
    files = (each.format(split=0, **run) for run in wanted(spec) for each in patterns)
    return list(dict.fromkeys(files))


def get_contents(names, table="parquet", figure="json"):
    """One file of each table and figure that `names` stand for."""
    suffixes = {"tables": table, "figures": figure}
    return [
        f"results/{spec['section']}/{spec['name']}.{suffixes[spec['section']]}"
        for spec in or_exit(CATALOGUE.contents, names)
    ]


def get_reported():
    """The command's targets are known only after parsing, so call this in an input function."""
    return CATALOGUE.reported(workflow.dag_settings.targets)


def get_report_settings(wildcards):
    """Not `as_json`, which sorts keys: the order of `budgets` matters."""
    return json.dumps({"absent": CATALOGUE.absent(get_reported()), "settings": shareable(config)})


or_exit(plan.check_names, config, DATASETS)
or_exit(CATALOGUE.contents, [*config["targets"], *config["report"]["include"]])


rule table:
    """One table as Parquet (a row per cell), LaTeX and xlsx."""
    input:
        sources=lambda w: get_files(w.name),
        changed=changed("table"),
    output:
        parquet="results/tables/{name}.parquet",
        tex="results/tables/{name}.tex",
        xlsx=report("results/tables/{name}.xlsx", category="Tables", labels={"table": "{name}"}),
    log:
        "results/logs/table/{name}.log",
    wildcard_constraints:
        name=CATALOGUE.pattern("tables"),
    params:
        spec=lambda w: as_json(get_spec(w.name)),
        code=code("table.py", *PUBLISHED),
        key=key("table"),
    resources:
        **requests("table"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/table.py"
        " --spec={params.spec:q}"
        " --sources {input.sources:q}"
        " --parquet={output.parquet:q}"
        " --tex={output.tex:q}"
        " --xlsx={output.xlsx:q}"
        " --log={log:q}" + RECEIPT


rule tsne:
    """The t-SNE projection of one model's class scores."""
    input:
        scores=SCORES,
        changed=changed("tsne"),
    output:
        points=TSNE,
    log:
        "results/logs/tsne/{protocol}/{dataset}/{method}.log",
    params:
        settings=lambda w: as_json(config["tsne"] | {"seed": config["seed"]}),
        code=code("tsne.py"),
        key=key("tsne"),
    resources:
        **requests("tsne"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/tsne.py"
        " --scores={input.scores:q}"
        " --settings={params.settings:q}"
        " --points={output.points:q}"
        " --log={log:q}" + RECEIPT


rule figure:
    """One figure as PDF and PNG, with its caption, verdicts and settings as JSON."""
    input:
        runs=lambda w: get_files(w.name, [RUN]),
        sources=lambda w: get_files(w.name),
        changed=changed("figure"),
    output:
        pdf="results/figures/{name}.pdf",
        png=report("results/figures/{name}.png", category="Figures", labels={"figure": "{name}"}),
        about="results/figures/{name}.json",
    log:
        "results/logs/figure/{name}.log",
    wildcard_constraints:
        name=CATALOGUE.pattern("figures"),
    params:
        spec=lambda w: as_json(get_spec(w.name)),
        code=code("figure.py"),
        key=key("figure"),
    resources:
        **requests("figure"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/figure.py"
        " --spec={params.spec:q}"
        " --runs {input.runs:q}"
        " --sources {input.sources:q}"
        " --pdf={output.pdf:q}"
        " --png={output.png:q}"
        " --about={output.about:q}"
        " --log={log:q}" + RECEIPT


rule report_page:
    """One self-contained web page, and one LaTeX file, with the verdicts, tables and figures."""
    input:
        parts=lambda w: get_contents(get_reported()),
        included=lambda w: get_contents(get_reported(), "tex", "pdf"),
        pictures=lambda w: get_contents(get_reported(), figure="png"),
        changed=changed("report_page"),
    output:
        html=report("results/report.html", category="Report", labels={"page": "report"}),
        tex="results/report.tex",
        summary="results/summary.txt",
    log:
        "results/logs/report_page.log",
    params:
        about=get_report_settings,
        code=code("report.py", *TEMPLATES),
        key=key("report_page"),
    resources:
        **requests("report_page"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/report.py"
        " --items {input.parts:q}"
        " --about={params.about:q}"
        " --html={output.html:q}"
        " --tex={output.tex:q}"
        " --summary={output.summary:q}"
        " --log={log:q}" + RECEIPT


rule results_page:
    """The report as a Markdown page, with small figures in a folder beside it."""
    input:
        parts=lambda w: get_contents(get_reported()),
        pictures=lambda w: get_contents(get_reported(), figure="png"),
        changed=changed("results_page"),
    output:
        page="results/results.md",
        pictures=directory("results/results-figures"),
    log:
        "results/logs/results_page.log",
    params:
        about=get_report_settings,
        code=code("results_page.py", *TEMPLATES),
        key=key("results_page"),
    resources:
        **requests("results_page"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/results_page.py"
        " --items {input.parts:q}"
        " --about={params.about:q}"
        " --page={output.page:q}"
        " --pictures={output.pictures:q}"
        " --log={log:q}" + RECEIPT
