"""Citations among a set of papers: from their records, and from NIH's Open Citation Collection."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from scipy.sparse import csr_array

from sdgnn.errors import SdgnnError
from sdgnn.pubmed.batches import count_rows, read_batches, write_batches
from sdgnn.pubmed.formats import opened

LINKS = pa.schema({"citing": pa.int32(), "cited": pa.int32()})  # PMIDs
LARGEST_PMID = 999_999_999  # PubMed is at about 42 million
_HEADER = ["citing", "referenced"]
_BLOCK = 2**22  # bytes of the collection


class Positions:
    """From PMIDs to their places in `pmids`, or -1. A table by PMID beats hashing at any size."""

    def __init__(self, pmids: np.ndarray) -> None:
        if len(pmids) and not 0 <= pmids.min() <= pmids.max() <= LARGEST_PMID:
            odd = pmids.min() if pmids.min() < 0 else pmids.max()
            raise SdgnnError(f"{odd} is no PMID: those have at most nine digits.")
        self.count = len(pmids)
        self._table = np.zeros(pmids.max(initial=0) + 2, np.int32)  # untouched pages take no memory
        self._table[pmids] = np.arange(1, len(pmids) + 1, dtype=np.int32)

    def __call__(self, pmids: np.ndarray | pa.ChunkedArray) -> np.ndarray:
        return self._table.take(np.asarray(pmids), mode="clip") - 1


def _collection(path: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The citing and cited PMIDs of a CSV, plain or in gzip or zip, a block at a time."""
    with ExitStack() as stack:
        file = stack.enter_context(opened(path))
        try:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(file))
                tables = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
                if len(tables := [name for name in tables if name.endswith(".csv")]) != 1:
                    raise SdgnnError(f"it holds {len(tables)} CSV files, not one")
                file = stack.enter_context(archive.open(tables[0]))
            header = file.readline(1000).decode("utf-8-sig").strip()
            delimiter = next(iter(re.findall(r"[,;\t|]", header)), ",")
            names = [name.strip('" ').casefold() for name in header.split(delimiter)]
            if not set(_HEADER) <= set(names):
                raise SdgnnError(f"its first line is {header[:60]!r}, not `citing,referenced`")
            types = dict.fromkeys(_HEADER, pa.int64())
            # Not Arrow's streaming reader, which reads ahead without a bound.
            while block := file.read(_BLOCK) + file.readline(_BLOCK):
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(block),
                    pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
                    pyarrow.csv.ParseOptions(delimiter=delimiter),
                    pyarrow.csv.ConvertOptions(
                        column_types=types, include_columns=_HEADER, null_values=[]
                    ),
                )
                yield table["citing"].to_numpy(), table["referenced"].to_numpy()
        except zipfile.BadZipFile as error:
            raise SdgnnError(f"it is truncated or damaged ({error})") from None
        except pa.ArrowInvalid as error:  # its row numbers count from the block's start
            raise SdgnnError(re.sub(r"Row #\d+: ", "", str(error))) from None


def filter_collection(collection: Path, records: list[Path], output: Path) -> None:
    """Write the collection's `LINKS` among the PMIDs of parsed `records`.

    Each paper that cites anything at all, here or elsewhere, also gets a link to the PMID 0.
    """
    pmids = np.concatenate(
        [table["pmid"].to_numpy() for path in records for table in read_batches(path, ["pmid"])]
    )
    position = Positions(pmids)

    def links() -> Iterator[pa.Table]:
        cites = np.zeros(len(pmids), bool)
        for citing, cited in _collection(collection):
            rows = position(citing)
            ours = rows >= 0
            cites[rows[ours]] = True
            citing, cited = citing[ours], cited[ours]
            inside = (position(cited) >= 0) & (citing != cited)
            yield pa.table([citing[inside], cited[inside]], schema=LINKS)
        yield pa.table([pmids[cites], np.zeros(cites.sum(), np.int32)], schema=LINKS)

    write_batches(output, LINKS, links(), {})


def _matrix(rows: np.ndarray, columns: np.ndarray, size: int) -> csr_array:
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(size, size))


def from_records(tables: Iterable[pa.Table], position: Positions) -> csr_array:
    """Who cites whom, from tables of `pmid` and `references`. Other papers are left out."""
    ends = [np.empty((2, 0), np.int32)]
    for table in tables:
        lengths = pc.list_value_length(table["references"]).to_numpy()
        citing = position(table["pmid"]).repeat(lengths)
        pairs = np.stack([citing, position(pc.list_flatten(table["references"]))])
        ends.append(pairs[:, (pairs >= 0).all(axis=0)])
    rows, columns = np.hstack(ends)
    del ends
    return _matrix(rows, columns, position.count)


def from_collection(filtered: Path, position: Positions) -> tuple[csr_array, np.ndarray]:
    """From the output of `filter_collection`: who cites whom, and who has any reference."""
    ends, count = np.empty((2, count_rows(filtered)), np.int32), 0
    cites = np.zeros(position.count, bool)
    for table in read_batches(filtered):
        pairs = np.stack([position(table["citing"]), position(table["cited"])])
        cites[pairs[0, pairs[0] >= 0]] = True
        pairs = pairs[:, (pairs >= 0).all(axis=0)]
        ends[:, count : count + pairs.shape[1]] = pairs
        count += pairs.shape[1]
    return _matrix(ends[0, :count], ends[1, :count], position.count), cites


def undirected(links: csr_array) -> csr_array:
    """The symmetric adjacency, with sorted rows."""
    adjacency = links + links.T.tocsr()
    adjacency.sort_indices()
    return adjacency
