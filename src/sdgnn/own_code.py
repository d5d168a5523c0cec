"""Users' own model code, named `file.py:Class` or `module:Class`. Imports nothing heavy."""

import hashlib
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from sdgnn.errors import SdgnnError, unknown

_NOT_THE_USERS = (Path(__file__).parent, Path(sysconfig.get_path("stdlib")))
_SOURCES: dict[Path, bytes] = {}  # each neighbour that a model's file imported, as it was then


def name_of(model: Any) -> str:
    """The text that names `model`, which may be that text already."""
    if isinstance(model, str):
        return model
    return f"{model.__module__}:{getattr(model, '__qualname__', type(model).__name__)}"


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def source_file(model: str) -> Path | None:
    """The file that `model` names, found without running any; None for a missing module."""
    place = model.rpartition(":")[0]
    if place.endswith(".py"):
        if not (path := Path(place).expanduser()).is_file():
            raise SdgnnError(f"The model {model}: there is no file {path.absolute()}.")
        return path
    top, *inner = place.split(".")
    if not all(part.isidentifier() for part in (top, *inner)):
        raise SdgnnError(f"The model {model!r} is not of the form file.py:Class or module:Class.")
    spec = PathFinder.find_spec(top, [str(Path.cwd())])
    if not (spec and spec.origin) and top != "__main__":
        spec = find_spec(top) or spec
    for part in inner:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def import_own(model: Any) -> Callable[..., Any]:
    """The class that `model` names, or is. A file is run afresh, and may import its neighbours."""
    if not isinstance(model, str):
        return model
    place, _, name = model.rpartition(":")
    path = source_file(model)
    with reporting_lines(model):
        if path and place.endswith(".py"):
            path = path.resolve()
            with _importing_from(path.parent), _current_neighbours(path.parent):
                module = _run_file(path)
        else:
            with _importing_from(Path.cwd()):
                module = import_module(place)
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise unknown(f"class in {place}:", name, classes) from None
    return found


def already_imported(model: str) -> Any:
    """What `model` names among the modules that this program has run, or None. Imports nothing."""
    place, _, name = model.rpartition(":")
    if place.endswith(".py"):
        place = _module_name(Path(place).expanduser().resolve())
    found: Any = sys.modules.get(place)
    for attribute in name.split("."):
        found = getattr(found, "__dict__", {}).get(attribute)
    return found


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Look in `folder` first, and afterwards last: a model may import more while it runs."""
    # Python would take cached bytecode for a file edited within the second, at the same size.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
        sys.path.remove(str(folder))
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


@contextmanager
def _current_neighbours(folder: Path) -> Iterator[None]:
    """Have `import layers` give this folder's file as it is now.

    Python would give the first `layers` that it met, from another model's folder or before an
    edit. What the program imported by itself stays the program's.
    """
    known = _namesakes(folder)
    edited = any(file.read_bytes() != _SOURCES[file] for file in known.values() if file in _SOURCES)
    programs = {}
    for name, file in known.items():
        if not _is_from(folder, name, file) or (edited and file in _SOURCES):
            module = sys.modules.pop(name)
            if file not in _SOURCES:
                programs[name] = module
    kept = set(sys.modules)
    try:
        yield
    finally:
        for name, file in _namesakes(folder).items():
            if name not in kept:
                _SOURCES[file] = file.read_bytes()
        sys.modules.update(programs)


def _namesakes(folder: Path) -> dict[str, Path]:
    """The files of the user's imported modules that have the name of some code in `folder`."""
    code = [*folder.glob("*.py"), *(path.parent for path in folder.glob("*/*.py"))]
    names = ({path.stem for path in code} - {"__main__"}) | {_package_name(folder)}
    files = {
        name: getattr(module, "__file__", None)
        for name, module in sys.modules.copy().items()
        if name.partition(".")[0] in names
    }
    paths = {name: Path(file).resolve() for name, file in files.items() if file}
    return {name: path for name, path in paths.items() if path.is_file() and _is_the_users(path)}


def _is_from(folder: Path, name: str, file: Path) -> bool:
    top = name.partition(".")[0]
    if top == _package_name(folder):
        return True
    return file == (folder / f"{top}.py").resolve() or file.is_relative_to((folder / top).resolve())


def _package_name(folder: Path) -> str:
    return "own_" + hashlib.sha256(bytes(folder)).hexdigest()[:12]


def _module_name(path: Path) -> str:
    return f"{_package_name(path.parent)}." + re.sub(r"\W", "_", path.stem)


def _run_file(path: Path) -> ModuleType:
    """Run `path` as a module of a package that is its folder, so that relative imports work."""
    spec: Any = spec_from_file_location(_module_name(path), path)
    package = ModuleSpec(spec.parent, None)
    package.submodule_search_locations = [str(path.parent)]
    sys.modules[package.name] = module_from_spec(package)
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def reporting_lines(model: str) -> Iterator[None]:
    """Turn an error inside a model into one that shows the last line of the user's that ran."""
    try:
        yield
    except SdgnnError:
        raise
    except Exception as error:
        cause = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
        raise SdgnnError(
            f"The model {model} failed{_where(error)}. {type(error).__name__}: {cause}"
        ) from error


def _where(error: Exception) -> str:
    if isinstance(error, SyntaxError):
        return f" at {error.filename}, line {error.lineno}: `{(error.text or '').strip()}`"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<frozen")
    ]
    own = [frame for frame in frames if _is_the_users(Path(frame.filename))]
    last = (own or frames)[-1]
    return f" at {last.filename}, line {last.lineno}, in {last.name}: `{last.line}`"


def _is_the_users(path: Path) -> bool:
    generated = path.name.startswith("torch_geometric.")  # PyG writes its layers' `propagate`
    return not (generated or is_installed(path) or any(map(path.is_relative_to, _NOT_THE_USERS)))
