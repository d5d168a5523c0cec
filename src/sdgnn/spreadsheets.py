"""Moved to `sdgnn.tables.write`."""

from sdgnn.tables.write import write_csv, write_xlsx

__all__ = ["write_csv", "write_xlsx"]
