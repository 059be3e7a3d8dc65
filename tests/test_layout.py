"""Imports run one way, through public names."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGES = ["crawler", "indexer", "classify", "odpkit"]
ROOT = Path(__file__).parents[1]


def uses(path):
    """Each (package, name) that a file takes from one of our packages by its absolute name."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    yield from (module.partition(".")[::2] for module in imported if "." in module)
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and not node.level:
            package, _, module = node.module.partition(".")
            yield from ((package, module or alias.name) for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in imported:
            yield node.value.id, node.attr


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_run_one_way_through_public_names(package):
    allowed = PACKAGES[: PACKAGES.index(package) + 1]
    public = {(each, name) for each in allowed for name in importlib.import_module(each).__all__}
    wrong = [
        f"{path.relative_to(ROOT)}: {'.'.join(use)}"
        for path in (ROOT / package).rglob("*.py")
        for use in uses(path)
        if use[0] in PACKAGES and use not in public
    ]
    assert not wrong


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_loads_and_hides_no_module(package):
    module = importlib.import_module(package)
    assert all(getattr(module, name) is not None for name in module.__all__)
    assert not set(module.__all__) & {path.stem for path in (ROOT / package).iterdir()}


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "odpkit", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in loaded and not loaded & {"numpy", "aiohttp", "sqlite_utils", "lxml", "asyncio", "tqdm"}
