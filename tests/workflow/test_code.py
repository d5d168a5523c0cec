import pytest

from sdgnn.pipeline import code

FILES = {
    "mine/__init__.py": "",
    "mine/net.py": "from . import layers\nfrom .deep.block import B\nimport mine.util, top",
    "mine/layers.py": "WIDTH = 1",
    "mine/util.py": "u = 1",
    "mine/deep/__init__.py": "DEPTH = 1",
    "mine/deep/block.py": "from ..shared import s\nB = 1",
    "mine/shared.py": "s = 1",
    "mine/unused.py": "x = 1",
    "top.py": "t = 1",
}


def digest_of(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return code.digest(folder / "mine/net.py")


@pytest.mark.parametrize("name", FILES)
def test_an_edit_counts_in_each_file_that_is_imported(name, tmp_path):
    before = digest_of(tmp_path / "before", FILES)
    edited = digest_of(tmp_path / "edited", FILES | {name: FILES[name] + "\nmore = 2"})
    commented = digest_of(tmp_path / "commented", FILES | {name: FILES[name] + "\n# more"})
    assert (edited == before) == (name == "mine/unused.py") and commented == before


def test_a_file_that_does_not_parse_still_has_a_digest(tmp_path):
    broken = FILES | {"top.py": "def ("}
    assert digest_of(tmp_path / "broken", broken) != digest_of(tmp_path / "whole", FILES)
