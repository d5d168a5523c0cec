import pandas as pd
import pytest
from openpyxl import Workbook

from sdgnn import SdgnnError
from sdgnn.tables.read import read_table
from sdgnn.tables.typed import type_name, typed_column
from sdgnn.tables.write import write_csv, write_xlsx


def typed(*cells):
    return typed_column(read_table(pd.DataFrame({"c": cells}), "nodes", []), 0)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "NA", "9007199254740993"], [1, 9007199254740993]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1 234,5", "−2"], [1234.5, -2]),
        (["$12", "$1,000.50", "-"], [12, 1000.5]),
        (["5 %", "7,5 %"], [5, 7.5]),
        (["+1e3", "#N/A"], [1000]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    assert typed(*cells).dropna().tolist() == numbers


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["01/02/2024", "31/01/2024"],
        ["2/1/24", "1/31/24"],
        ["31.01.2024", "01.02.2024"],
        ["31 Jan 2024", "Feb 1, 2024"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"],
    ],
)
def test_dates_as_people_write_them(cells):
    dates = typed(*cells, None).dropna().sort_values()
    assert dates.tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "day or the month first"),
        (["13/02/2024", "02/14/2024"], "not a date like the others"),
        (["2024-01-31", "2024-02-31"], "row 2.*'2024-02-31' is not a date"),
        (["1,234", "12"], "decimals or thousands"),
        (["$1", "€2"], "not a plain number"),
    ],
)
def test_what_is_doubtful_is_refused(cells, message):
    with pytest.raises(SdgnnError, match=message):
        typed(*cells)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["TRUE", "false", "NA"], "truth value"),
        (["1", "2", "3+"] * 3, "category"),
        (["18-25", "26-35"], "category"),
        (["a study of moss", "on ferns and oaks"], "text"),
        ([["a", "b"], ["c"]], "text"),
        ([[1.0, 2.0], None], "vector"),
    ],
)
def test_types(cells, kind):
    assert type_name(typed(*cells)) == kind


def test_text_comes_back_as_it_was_written(tmp_path):
    frame = pd.DataFrame({"id": ["a\r\nb", "é € ½"], "n": [1, 2]})
    for write, name in (write_csv, "a.csv"), (write_xlsx, "a.xlsx"):
        write(tmp_path / name, frame)
        assert read_table(tmp_path / name, "nodes", ["id"]).text(0).to_pylist() == [*frame["id"]]
    assert (
        (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    )  # by which Excel knows UTF-8

    (tmp_path / "b.csv").write_text("id;n\n€;½\n", "utf-8")
    assert read_table(tmp_path / "b.csv", "nodes", ["id"]).text(0).to_pylist() == ["€"]
    book = Workbook()
    book.active.append(["id"])
    book.active.append(["a_x000D_"])
    book.save(tmp_path / "b.xlsx")
    assert read_table(tmp_path / "b.xlsx", "nodes", ["id"]).text(0).to_pylist() == ["a"]
