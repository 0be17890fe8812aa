"""Started by path, as `python __main__.py SCRIPT ARGS`, since the user's Python does not have deltastep."""

import importlib
import importlib.util
import os
import sys

PACKAGE = "deltastep_watcher"

if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036  (this file is written so that any Python gets this far)
        sys.exit("To watch a script takes Python 3.9 or later. Give one with --python.")
    # This folder must not hide a module of the user's that has the name of one of its files.
    folder = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    spec = importlib.util.spec_from_file_location(PACKAGE, folder + "/__init__.py")
    assert spec
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    importlib.import_module(PACKAGE + ".running").main()
