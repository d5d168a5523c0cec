"""A run's fits: those that the store lacks are made, and each is stored as soon as it ends."""

import json
import logging
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from sdgnn import storage
from sdgnn.pipeline import fit_store
from sdgnn.pipeline.fit_store import FitStore
from sdgnn.pipeline.method_code import own_code_now
from sdgnn.training.checkpoint import Checkpoint, OutOfTime
from sdgnn.training.choices import Settings, best_of_each_split, candidates
from sdgnn.training.learner import learner_class, with_device_used
from sdgnn.training.problem import Problem
from sdgnn.training.runs import Fit, chosen_columns, run_row
from sdgnn.training.splits import Split, load_splits

log = logging.getLogger("sdgnn")


@dataclass(frozen=True)
class StoredFit:
    """A fit's row in a run, and the file that has the rest."""

    split: Split
    row: dict[str, Any]
    device: str
    file: Path

    @classmethod
    def load(cls, split: Split, file: Path) -> "StoredFit | None":
        if (arrays := fit_store.load(file)) is None:
            return None
        return cls(split, json.loads(arrays["row"].tobytes()), str(arrays["device"]), file)

    def array(self, name: str) -> np.ndarray:
        """`curves` of a GraphSAP fit, or `scores` of a ratio's first fit."""
        return storage.read_arrays(self.file)[name]


class Run:
    """One method on every split of a stored graph. `code` is the digest of what fits it.

    `components`, `embedding` and `architectures` are files that earlier jobs have made.
    """

    def __init__(
        self,
        graph: Path,
        settings: Settings,
        code: str,
        components: Path | None = None,
        embedding: Path | None = None,
        architectures: Sequence[Path] = (),
    ) -> None:
        self.graph, self.settings = graph, settings
        self.code = code + own_code_now(settings)
        self.splits = load_splits(graph, settings["splits"])[1]
        self.problem = Problem(graph, settings.get("device", "cpu"), components, embedding)
        self.architectures = architectures

    def fits(self) -> list[StoredFit]:
        """A fit for each split: where settings are lists, the best on its validation nodes.

        Its CPU time is that of all the fits that it was chosen from.
        """
        spent = np.zeros(len(self.splits))

        def fit_all(candidate: Settings) -> list[StoredFit]:
            fits = self._fits_of(candidate, range(len(self.splits)))
            spent[:] += [fit.row["cpu_seconds"] for fit in fits]
            return fits

        best = best_of_each_split(self.settings, fit_all, lambda fit: fit.row)
        return [
            replace(fit, row=fit.row | chosen_columns(chosen) | {"cpu_seconds": cpu_seconds})
            for (chosen, fit), cpu_seconds in zip(best, spent.tolist(), strict=True)
        ]

    def fit_part(self, part: int, parts: int, deadline: float = math.inf) -> None:
        """Put one of `parts` equal shares of the fits into the store, counting from 1.

        At the `deadline`, the fit in hand is left in its checkpoint.
        """
        count = len(self.splits)
        try:
            for done, (_, settings) in enumerate(candidates(self.settings)):
                mine = [n for n in range(count) if (done * count + n) % parts == part - 1]
                self._fits_of(settings, mine, deadline)
        except OutOfTime:
            log.info("The next job goes on with this fit.")

    def _fits_of(
        self, settings: Settings, numbers: Sequence[int], deadline: float = math.inf
    ) -> list[StoredFit]:
        store = FitStore(self.graph, settings, self.code)
        files = {n: store.file(self.splits[n], *self.architectures[n : n + 1]) for n in numbers}
        found = {n: fit for n in numbers if (fit := StoredFit.load(self.splits[n], files[n]))}
        if found:
            log.info("%d of %d fits were made before.", len(found), len(numbers))
        if missing := [n for n in numbers if n not in found]:
            settings = with_device_used(settings)
            kept = {self.splits[n].seed: Checkpoint.beside(files[n], deadline) for n in missing}
            self.problem.checkpoints = kept
            for n, (made, cpu_seconds) in zip(missing, self._make(settings, missing), strict=True):
                cpu_seconds += kept[made.split.seed].earlier_cpu_seconds
                found[n] = self._store(made, cpu_seconds, settings, files[n])
                kept[made.split.seed].discard()
        return [found[n] for n in numbers]

    def _make(self, settings: Settings, numbers: Sequence[int]) -> Iterator[tuple[Fit, float]]:
        """Each fit, and the CPU seconds since the last. The first pays for what they all share."""
        learner = learner_class(settings)  # its imports are no part of a fit's time
        if self.architectures:
            self.problem.architecture_files = [self.architectures[n] for n in numbers]
        start = time.process_time()
        for fit in learner(self.problem, settings).fit([self.splits[n] for n in numbers], False):
            yield fit, time.process_time() - start
            start = time.process_time()

    def _store(self, fit: Fit, cpu_seconds: float, settings: Settings, file: Path) -> StoredFit:
        row = run_row(fit, self.problem.y, settings) | {"cpu_seconds": cpu_seconds}
        device = settings.get("device", "cpu")
        text = json.dumps(row, default=np.generic.item)
        arrays = {"row": np.frombuffer(text.encode(), np.uint8)}
        if settings["kind"] == "graphsap":
            arrays["curves"] = fit.curves
        if fit.split.repeat == 0:
            arrays["scores"] = fit.scores
        fit_store.save(file, device=device, **arrays)
        shown = (f"{key} {value:.4g}" for key, value in row.items() if isinstance(value, Real))
        log.info("%s", ", ".join(shown))
        return StoredFit(fit.split, json.loads(text), device, file)
