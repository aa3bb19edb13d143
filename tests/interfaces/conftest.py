import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def make():
    """Run make in a folder as a user would, even when these tests were started by make."""

    def make(folder, *arguments, check=True):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
        command = ["make", *arguments]
        options = {"capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(command, cwd=folder, env=environment, **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    return make


@pytest.fixture(scope="session")
def demo(tmp_path_factory, make):
    """A copy of the project in which `make demo` has run, on this environment's programs."""
    folder = tmp_path_factory.mktemp("project")
    for name in "Makefile", "scrapy.cfg", "pyproject.toml", "requirements.lock":
        shutil.copy(ROOT / name, folder)
    shutil.copytree(ROOT / "data/shop", folder / "data/shop")
    (folder / ".venv/bin").mkdir(parents=True)
    for name in "scrapy", "indexer", "pip":
        (folder / ".venv/bin" / name).symlink_to(Path(sys.executable).with_name(name))
    python = folder / ".venv/bin/python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    (folder / ".venv/.has-core").touch()
    (folder / "demo.txt").write_text(make(folder, "demo"))
    return folder


@pytest.fixture
def project(demo, tmp_path):
    """A copy of `demo` that a test may change."""
    return shutil.copytree(demo, tmp_path / "project", symlinks=True)
