"""Installed outside the checkout, the project does its main job."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "data/shop"))


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_crawl_build_and_search(tmp_path, route):
    """The dependencies come from the package index that pip is set up to use."""
    from shop import serving

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=1200)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", "env")
    programs = tmp_path / "env/bin"
    if route == "wheel":
        run(programs / "pip", "wheel", "--no-deps", ROOT)
        [source] = tmp_path.glob("*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"
    run(programs / "pip", "install", source)
    with serving() as url:
        run(
            programs / "bookcrawler",
            "crawl",
            "books",
            "-a",
            f"start={url}",
            "-s",
            "DOWNLOAD_DELAY=0",
        )
    assert run(programs / "indexer", "build", "data/documents").startswith("60 documents")
    assert "Moby-Dick" in run(programs / "indexer", "search", "white whale", "-k", "1")
    without_extra = subprocess.run(
        [programs / "indexer", "serve"], cwd=tmp_path, capture_output=True, text=True
    )
    assert 'pip install ".[web]"' in without_extra.stderr
