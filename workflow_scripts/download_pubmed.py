from pathlib import Path

from sdgnn.errors import SdgnnError
from sdgnn.pipeline.job import run
from sdgnn.pubmed.download import download, download_listed
from sdgnn.pubmed.eutils import EUtilities


def main(request: dict[str, str], service: dict[str, str], records: Path, report: Path) -> None:
    """Fetch the records of one search, or of one list of PMIDs, from E-utilities."""
    client = EUtilities(service["url"], service["email"], lock=records.parent / ".rate.lock")
    if "list" in request:
        download_listed(client, Path(request["list"]), records, report)
    elif pmids := client.search(request["term"]):
        download(client, request["term"], pmids, records, report)
    else:
        raise SdgnnError(
            f"PubMed finds nothing for {request['term']}. "
            f"Check {request['setting']} and pubmed.years."
        )


if __name__ == "__main__":
    run(main)
