"""Fetches the text encoder into the Hugging Face cache, and writes results/encoder.json."""

from sdgnn.text.model_files import model_files

ENCODER = "results/encoder.json"
TEXT_CACHE = str(Path(config["encoder"]["cache"]).expanduser())


rule fetch_encoder:
    """Fetch the encoder, so that later jobs need no network."""
    input:
        changed=changed("fetch_encoder"),
    output:
        record=ENCODER,
    log:
        "results/logs/fetch_encoder.log",
    params:
        model=lambda w: config["encoder"]["model"],
        content=lambda w: contents(*model_files(Path(config["encoder"]["model"]).expanduser())),
        code=code("fetch_encoder.py"),
        key=key("fetch_encoder"),
    resources:
        **requests("fetch_encoder"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "{PYTHON:q} {SCRIPTS:q}/fetch_encoder.py"
        " --model={params.model:q}"
        " --output={output.record:q}"
        " --log={log:q}" + RECEIPT
