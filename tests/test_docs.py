"""Runs the `console` and `python` examples of each page, in order, beside the demo's folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from odpkit import run_demo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(console|python)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def script(console):
    """The commands of a session, with their continued lines and here-documents, less their output."""
    command = r"^\$ ((?:.*<<\s*'?(\w+)'?.*\n(?s:.*?)^\2$)|(?:.*\\\n)*.*)"
    return "\n".join(found[1] for found in re.finditer(command, console, re.MULTILINE))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "odpkit-demo"
    run_demo(folder)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path / demo.name)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, code in examples(page):
        command = ["bash", "-ec", script(code)] if kind == "console" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0 and "Error" not in result.stderr, f"{code}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
