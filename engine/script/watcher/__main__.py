"""Started by path, as `python __main__.py SCRIPT ARGS`, since the user's Python does not have deltastep."""

import importlib
import importlib.util
import os
import sys

PACKAGE = "deltastep_watcher"

if __name__ == "__main__":
    # This folder must not hide a module of the user's that has the name of one of its files.
    folder = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    spec = importlib.util.spec_from_file_location(PACKAGE, f"{folder}/__init__.py")
    assert spec
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{PACKAGE}.running").main()
