from collections.abc import Sequence
from pathlib import Path

from sdgnn import storage
from sdgnn.pipeline.job import run
from sdgnn.pubmed.corpus.groups import read_measures, summarise
from sdgnn.pubmed.corpus.page import write_page


def main(
    papers: Path,
    unread: Sequence[str],
    searches: Sequence[str],
    journals: Path,
    journal_totals: Path,
    year_totals: Path,
    page: Path,
) -> None:
    """Summarise the papers by journal and year, and draw the page."""
    measures = read_measures(papers)
    storage.write_parquet(journals, summarise(measures, ["journal", "year"]))
    groups = {"corpus": [], "journals": ["journal"], "years": ["year"]}
    totals = {name: summarise(measures, keys) for name, keys in groups.items()}
    storage.write_parquet(journal_totals, totals["journals"])
    storage.write_parquet(year_totals, totals["years"])
    write_page(papers, measures, totals, unread, searches, page)


if __name__ == "__main__":
    run(main)
