"""Each way of installing the project leads to its main job: crawl, build and search.

The dependencies come from the package index that pip is set up to use. A clone and a git URL hold
only what has been committed.
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "data/shop"))


@pytest.fixture
def run(tmp_path):
    # To compile every dependency to bytecode would take longer than all the rest.
    environment = os.environ | {"PIP_COMPILE": "0"}

    def run(*command, exits=0):
        options = {"capture_output": True, "text": True, "timeout": 1200}
        done = subprocess.run(command, cwd=tmp_path, env=environment, **options)
        assert done.returncode == exits, done.stdout + done.stderr
        return done.stderr if exits else done.stdout

    return run


def test_the_demo_in_a_fresh_clone(run):
    run("git", "clone", ROOT, ".")
    printed = run("make", "demo", f"PYTHON={sys.executable}")
    assert "60 documents" in printed and "Moby-Dick" in printed
    assert run("git", "status", "--porcelain") == ""


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_main_job_outside_the_checkout(run, tmp_path, route):
    from shop import serving

    run(sys.executable, "-m", "venv", "env")
    if route == "wheel":
        run("env/bin/pip", "wheel", "--no-deps", ROOT)
        run("env/bin/pip", "install", *tmp_path.glob("*.whl"))
    else:
        run("env/bin/pip", "install", f"git+{ROOT.as_uri()}")
    with serving() as url:
        run("env/bin/bookcrawler", "crawl", "books", "-a", f"start={url}", "-s", "DOWNLOAD_DELAY=0")
    assert run("env/bin/indexer", "build", "data/documents").startswith("60 documents")
    assert "Moby-Dick" in run("env/bin/indexer", "search", "white whale", "-k", "1")
    assert 'pip install ".[web]"' in run("env/bin/indexer", "serve", exits=1)
    [licence] = tmp_path.glob("env/lib/*/site-packages/bookcrawler-*.dist-info/licenses/LICENSE")
    assert licence.read_text().startswith("MIT License")


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the floors are those of Python 3.11")
def test_the_lowest_versions_that_install_together_are_the_floors(run):
    """Or `make test-lowest` would pass on a version above a floor, and leave the floor untried."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = [*project["dependencies"]]
    for extra, requirements in project["optional-dependencies"].items():
        declared += requirements if extra not in ("dev", "bench", "pisa") else []
    options = "--extra=test --resolution=lowest-direct --no-header --no-annotate".split()
    pins = run(sys.executable, "-m", "uv", "pip", "compile", *options, ROOT / "pyproject.toml")
    lowest = dict(pin.split("==") for pin in pins.split())
    untried = [
        f"{requirement} installs as {lowest[requirement.name]}"
        for requirement in map(Requirement, declared)
        for bound in requirement.specifier
        if bound.operator == ">=" and Version(bound.version) != Version(lowest[requirement.name])
    ]
    assert untried == []
