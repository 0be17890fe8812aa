"""Runs the script as `python` would, with its own modules rewritten too."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import io
import os
import pickle
import signal
import sys
import threading
import traceback
import types
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from .hooks import Hooks
from .recorder import Recorder
from .rewriting import HOOKS, Rewriter

_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_STANDARD_LIBRARY = str(Path(os.__file__).parent)


def main() -> None:
    # deltastep talks through standard input and output. The script gets others.
    orders = os.fdopen(os.dup(0), "rb")
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    start = pickle.load(orders)
    sys.stdin = io.TextIOWrapper(io.BytesIO(start["input"]))
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    del sys.argv[0]
    path = str(Path(sys.argv[0]).absolute())
    sys.path.insert(0, str(Path(path).resolve().parent))

    recorder = Recorder(orders, reports)
    setattr(builtins, HOOKS, Hooks(recorder))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(recorder))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=recorder.fall_silent)
    threading.Thread(target=recorder.listen, daemon=True).start()
    recorder.send(_run(path, recorder, start["needs_imports"]))


def _run(path: str, recorder: Recorder, needs_imports: bool) -> dict[str, Any]:
    """Says how the script ended."""
    module = types.ModuleType("__main__")
    module.__file__ = path
    sys.modules["__main__"] = module
    try:
        source = SourceFileLoader("__main__", path).get_data(path)
        if needs_imports and (missing := _missing_import(ast.parse(source, path))):
            return {"how": "missing", "says": missing}
        code = _rewritten(source, path, recorder)
        recorder.pause()  # so that deltastep knows that it has begun, and never starts it a second time
        exec(code, module.__dict__)
    except SystemExit as error:
        if error.code:
            return _failure("exited", str(error.code), error, recorder)
    except SyntaxError as error:
        lines = ((error.filename, error.lineno),)
        return {"how": "crashed", "says": f"{type(error).__name__}: {error.msg}", "lines": lines}
    except BaseException as error:
        how = "asked" if isinstance(error, EOFError) and "reading a line" in str(error) else "crashed"
        return _failure(how, f"{type(error).__name__}: {error}".removesuffix(": "), error, recorder)
    return {"how": "finished"}


def _failure(how: str, says: str, error: BaseException, recorder: Recorder) -> dict[str, Any]:
    calls = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return {"how": how, "says": says, "lines": [call for call in calls[::-1] if call[0] in recorder.sources]}


def _missing_import(tree: ast.Module) -> str | None:
    """A module that the script always imports, and that this Python lacks. Nothing has run yet."""
    names: list[str] = []
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            names += [each.name for each in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
            names.append(statement.module)
    packages = (name.partition(".")[0] for name in names)
    return next(
        (name for name in packages if name not in sys.modules and not importlib.util.find_spec(name)), None
    )


def _rewritten(source: bytes, path: str, recorder: Recorder) -> types.CodeType:
    tree = ast.parse(source, path)
    recorder.sources[path] = importlib.util.decode_source(source)
    tree = ast.fix_missing_locations(Rewriter(path, recorder.sites).visit(tree))
    code: types.CodeType = compile(tree, path, "exec", dont_inherit=True)
    return code


class _Finder:
    """Finds modules as Python does, and rewrites those that are the user's own."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = PathFinder.find_spec(name, path, target)
        if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader)):
            return spec
        is_a_library = any(folder in spec.origin for folder in _LIBRARY_FOLDERS)
        if not is_a_library and not spec.origin.startswith(_STANDARD_LIBRARY):
            spec.loader = _Loader(name, spec.origin, self.recorder)
        return spec


class _Loader(SourceFileLoader):
    """It neither reads nor writes __pycache__, so no rewritten code is left behind."""

    def __init__(self, name: str, path: str, recorder: Recorder) -> None:
        super().__init__(name, path)
        self.recorder = recorder

    def get_code(self, fullname: str) -> types.CodeType:
        return _rewritten(self.get_data(self.path), self.path, self.recorder)
