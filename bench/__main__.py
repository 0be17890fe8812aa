"""`make bench`, or `make bench ARGS="training screen"` for some parts."""

import sys
import tempfile
from pathlib import Path

from deltastep.engine.kernel import compiler

from . import (
    batches,
    checking,
    diagnosing,
    features,
    files,
    history,
    homework,
    importing,
    marking,
    peers,
    screen,
    scripts,
    tables,
    training,
    waiting,
)

MODULES = [training, batches, peers, waiting, history, features, screen, files, tables, checking, scripts]
MODULES += [diagnosing, importing, homework, marking]
PARTS = {module.__name__.rpartition(".")[2]: module for module in MODULES}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"Unknown part {', '.join(unknown)}. Choose from {', '.join(PARTS)}.")
compiler.load()  # so that every process below finds the cache filled
with tempfile.TemporaryDirectory() as folder:
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
        PARTS[name].run(Path(folder))
