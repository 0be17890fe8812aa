"""Imports run one way. Those inside functions, and those for the type checker alone, count too."""

import ast
import graphlib
import re

import pytest
from helpers import TESTS

from deltastep.engine import facade

ROOT = TESTS.parent
# Each may import only those before it. Two in one tuple do not import each other.
ORDER = [
    *("engine.common", "engine.kernel", "engine.model", "engine.run", "engine.files"),
    *("engine.importing", "engine.analysis", "engine.explain", ("engine.checking", "engine.diagnose")),
    *(("engine.interface", "engine.script", "engine.course"), "engine"),
    *("tui.render", "tui.view", "tui.panes", "tui.state", ("tui.app", "tui.export"), "tui.cli", "tui"),
]
# All that tui/ may import of the engine, beside the modules of engine.common.
FOR_THE_APP = {"engine", "engine.facade", "engine.checking", "engine.checking.report", "engine.diagnose"}
FOR_THE_APP |= {"engine.script", "engine.script.report"}
RANKS = {
    folder: rank
    for rank, entry in enumerate(ORDER)
    for folder in (entry if isinstance(entry, tuple) else [entry])
}
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for part in ("engine", "tui")
    for path in (ROOT / part).rglob("*.py")
}


def imports_of(module):
    package = module.split(".") if PATHS[module].name == "__init__.py" else module.split(".")[:-1]
    for node in ast.walk(ast.parse(PATHS[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (name.name.removeprefix("deltastep.") for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            base = ".".join([*start, *filter(None, [node.module])]).removeprefix("deltastep.")
            yield from (
                f"{base}.{name.name}" if f"{base}.{name.name}" in PATHS else base for name in node.names
            )


GRAPH = {module: set(imports_of(module)) & set(PATHS) for module in PATHS}


def folder_of(module):
    folder = ".".join(module.split(".")[:2])
    return folder if folder in RANKS else module.split(".")[0]


@pytest.mark.parametrize("folder", RANKS)
def test_a_folder_imports_only_those_before_it(folder):
    wrong = [
        (module, other)
        for module in GRAPH
        for other in GRAPH[module]
        if folder_of(module) == folder != folder_of(other) and RANKS[folder_of(other)] >= RANKS[folder]
    ]
    assert wrong == []


def test_there_is_no_cycle():
    assert len(list(graphlib.TopologicalSorter(GRAPH).static_order())) == len(PATHS)


def test_every_folder_has_its_place():
    assert {
        ".".join(module.split(".")[:2]) for module, path in PATHS.items() if path.name == "__init__.py"
    } == set(RANKS)


APP_SOURCE = "".join(path.read_text("utf-8") for module, path in PATHS.items() if module.startswith("tui"))


def test_the_app_uses_only_the_named_part_of_the_engine():
    used = {other for module in GRAPH if module.startswith("tui") for other in GRAPH[module]}
    assert {
        each for each in used if each.startswith("engine") and folder_of(each) != "engine.common"
    } == FOR_THE_APP


def test_the_app_does_not_read_the_kernels_memory():
    assert re.findall(r"\.(?:section\(|sections\b|cell\b|eras?\b|matrix\()|parameter\.at\b", APP_SOURCE) == []


def names_imported(source):
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    return {(node.module, name.name) for node in imports for name in node.names}


def test_the_facade_holds_just_what_the_app_uses():
    declared = {(home, name) for home, names in facade.HOMES.items() for name in names}
    typed = names_imported(PATHS["engine.facade"].read_text("utf-8"))
    assert typed - {("importlib", "import_module"), ("typing", "TYPE_CHECKING")} == declared
    used = {name for module, name in names_imported(APP_SOURCE) if module == facade.__name__}
    assert used == {name for _, name in declared}
    assert [name for name in used if not hasattr(facade, name)] == []
