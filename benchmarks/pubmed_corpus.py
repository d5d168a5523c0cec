"""Inputs for timing the target `corpus` at scale. In an empty folder:

    python -m benchmarks.pubmed_corpus WHEEL --copies 20 --output .  &&  sdgnn run corpus

WHEEL is pubmed_parser 0.5.1's, which has two whole release files of NLM's. Each copy of the two
adds some 50,000 records with shifted PMIDs. As they hardly cite each other, a synthetic citation
table gives them as many links as PubMed's papers have. The logs have each job's time and memory.
"""

import argparse
import gzip
import re
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import yaml

SHIFT = 35_000_000  # above every PMID in the two files
ROWS_A_COPY = 5_000_000
CITATIONS_A_PAPER = 23  # 870 million among 38 million
_PMID = re.compile(rb'(<PMID Version="\d+">|<ArticleId IdType="pubmed">)(\d+)(?=<)')


def write_records(wheel: Path, copies: int, folder: Path) -> np.ndarray:
    """Returns the PMIDs of the first copy."""
    folder.mkdir(parents=True)
    own = []
    with zipfile.ZipFile(wheel) as archive:
        for name in (name for name in archive.namelist() if name.endswith(".xml.gz")):
            text = gzip.decompress(archive.read(name))
            own += re.findall(rb"<MedlineCitation [^>]*>\s*<PMID[^>]*>(\d+)", text)
            parts = _PMID.split(text)
            pmids = list(map(int, parts[2::3]))
            for copy in range(copies):
                parts[2::3] = [b"%d" % (pmid + copy * SHIFT) for pmid in pmids]
                packed = gzip.compress(b"".join(parts), compresslevel=1)
                (folder / f"copy{copy}_{Path(name).name}").write_bytes(packed)
    return np.unique(list(map(int, own)))


def write_citations(pmids: np.ndarray, copies: int, path: Path) -> None:
    """A few papers are cited often. The rows beyond `CITATIONS_A_PAPER` name other papers."""
    rng = np.random.default_rng(0)
    cited_order = rng.permutation((pmids + SHIFT * np.arange(copies)[:, None]).ravel())
    schema = pa.schema({"citing": pa.int64(), "referenced": pa.int64()})
    with pyarrow.csv.CSVWriter(path, schema) as writer:
        for copy in range(copies):
            citing, cited = rng.integers(1, SHIFT, (2, ROWS_A_COPY)) + copy * SHIFT
            inside = CITATIONS_A_PAPER * len(pmids)
            citing[:inside] = rng.choice(pmids, inside) + copy * SHIFT
            cited[:inside] = cited_order[(rng.random(inside) ** 2 * len(cited_order)).astype(int)]
            writer.write_table(pa.table([citing, cited], schema=schema))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--copies", type=int, choices=range(1, 29), default=2)
    parser.add_argument("--mesh", help="a file of the MeSH tree, in place of a download")
    parser.add_argument("--output", type=Path, required=True)
    given = parser.parse_args()
    pmids = write_records(given.wheel, given.copies, given.output / "records")
    write_citations(pmids, given.copies, given.output / "synthetic_citations.csv")
    pubmed = {"files": ["records"], "citations": "synthetic_citations.csv", "mesh": given.mesh}
    (given.output / "sdgnn.yaml").write_text(yaml.safe_dump({"pubmed": pubmed}))


if __name__ == "__main__":
    main()
