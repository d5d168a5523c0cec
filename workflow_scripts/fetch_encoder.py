from pathlib import Path

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.text.model_files import TFIDF, fingerprint, locate


def main(model: str, output: Path) -> None:
    """Bring the encoder into the Hugging Face cache, and record its digest."""
    digest = None if model == TFIDF else fingerprint(locate(model))
    storage.write_json(output, {"model": model, "fingerprint": digest})


if __name__ == "__main__":
    run(main)
