"""Labels, the task that they set, and splits."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from sdgnn import SdgnnError, read_graph


@pytest.fixture
def read(read_files):
    def run(labels, **options):
        rows = "".join(f"n{at},{at % 3},{label}\n" for at, label in enumerate(labels))
        return read_files("id,x,topic\n" + rows, "from,to\nn0,n1\n", **options)

    return run


def names(graph):
    return [graph.classes[k] if k >= 0 else None for k in graph.y]


@pytest.mark.parametrize("word", ["NA", "\\N", "-1", "n/a", "?", "Unknown", "-999"])
@pytest.mark.parametrize("classes", [["red", "blue"], ["0", "1"]])
def test_a_label_that_may_stand_for_none_needs_the_setting(read, word, classes):
    with pytest.raises(SdgnnError, match=r"row 4, column 'topic'.*`missing`"):
        read([*classes, word])
    assert names(read([*classes, word], missing=[word])) == [*classes, None]
    assert names(read([*classes, word], missing=[])) == [*classes, word]


def test_minus_one_is_a_class_if_it_is_one_of_two(read):
    assert names(read([1, -1, "", 1])) == ["1", "-1", None, "1"]
    assert names(read([-2, -1, 0])) == ["-2", "-1", "0"]


def test_missing_can_differ_by_column(read):
    graph = read([0, 1, 2, 2], missing={"Topic": 0})
    assert names(graph) == [None, "1", "2", "2"] and not graph.table["x"].hasnans
    with pytest.raises(SdgnnError, match="no column 'z'"):
        read([0, 1], missing={"z": 0})


def test_spellings_of_one_value_are_one_class(read):
    assert names(read([1, "1.0", "0.0", "0.00e+00"])) == ["1", "1", "0", "0"]
    assert names(read(["TRUE", "false", "True"])) == ["True", "False", "True"]


def test_names_are_no_classes(read):
    with pytest.raises(SdgnnError, match="names, not classes"):
        read([f"Person {number}" for number in range(9)])


def test_the_values_set_the_task(read):
    graph = read([0.5, "", 1234567.125, "NA", -1, -3])
    assert (graph.task, graph.classes) == ("regression", [])
    assert np.array_equal(graph.y, [0.5, np.nan, 1234567.125, np.nan, -1, -3], equal_nan=True)
    assert graph.labelled.tolist() == [True, False, True, False, True, True]
    assert read(np.arange(50) ** 2).task == "regression"
    assert len(read(np.arange(400) % 40).classes) == 40
    assert read([1, 2, 2], task="regression").y.tolist() == [1, 2, 2]

    ages = np.arange(400) % 40 + 18
    with pytest.raises(SdgnnError, match="Set `task`"):
        read(ages)
    assert len(read(ages, task="classification").classes) == 40
    with pytest.raises(SdgnnError, match="`missing`"):
        read([0.5, 2.5, -1])
    with pytest.raises(SdgnnError, match=r"row 3.*'high' is not a plain number"):
        read([1, "high", 2], task="regression")


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_labels_and_ids_of_any_float_type(dtype):
    labels, edges = np.array([0, np.nan, 1, -1], dtype), np.array([[0, 1, 2], [1, 2, 3]])
    assert names(read_graph(np.eye(4), edges, labels)) == ["0", None, "1", None]
    table = pd.DataFrame({"id": np.arange(4, dtype=dtype), "label": np.abs(labels), "x": labels})
    graph = read_graph(table, edges)
    assert (graph.ids.tolist(), names(graph)) == (["0", "1", "2", "3"], ["0", None, "1", "1"])


SPLITS = "id,x,one,two,topic\na,1,train,Test,p\nb,2,val,TRAIN,q\nc,4,test,valid,p\nd,3,,train,q\n"


def test_splits_from_columns(read_files):
    graph = read_files(SPLITS, "a,b", split=["one", "two"])
    assert graph.splits["fixed"].tolist() == [[0, 1, 2, -1], [2, 0, 1, 0]]
    graph = read_files(SPLITS, "a,b", split="two")
    assert graph.splits["fixed"].dtype == np.int8 and list(graph.table) == ["x"]
    with pytest.raises(SdgnnError, match="row 3, column 'one': 'vall' is not train, val or test"):
        read_files(SPLITS.replace("val,", "vall,"), "a,b", split="one")
    with pytest.raises(SdgnnError, match="no row is val"):
        read_files(SPLITS.replace("val,", ","), "a,b", split="one")


def test_splits_from_columns_of_masks(read_files):
    table = "id,x,train_mask,val_mask,test_mask,topic\na,1,1,0,False,p\nb,2,0,1,False,q\n"
    graph = read_files(table + "c,4,0,0,True,p\n", "a,b")
    assert graph.splits["fixed"].tolist() == [[0, 1, 2]] and list(graph.table) == ["x"]


@pytest.mark.parametrize("amounts", [[0.5, 1, 1.5] * 9, np.arange(30) / 7, [*range(18, 48)] * 3])
def test_a_word_among_amounts_does_not_make_them_classes(read, amounts):
    labels = ["pending", *amounts]
    with pytest.raises(SdgnnError, match=r"row 2.*'pending' is not a plain number.*`missing`"):
        read(labels)
    assert np.isnan(read(labels, missing="pending", task="regression").y[0])
    assert "pending" in read(labels, task="classification").classes
    assert read([1, 2, "3+"] * 9).classes == ["1", "2", "3+"]


@pytest.mark.parametrize("word", ["\\N", "null", "#N/A"])
def test_the_advised_setting_can_be_pasted_into_yaml(read, word):
    with pytest.raises(SdgnnError) as error:
        read(["red", "blue", word])
    advised = yaml.safe_load(re.search(r"`missing` to (\[.*?\])", str(error.value))[1])
    assert names(read(["red", "blue", word], missing=advised)) == ["red", "blue", None]
