"""The containers start the search page with options that it has, on the port that they publish."""

import argparse
import json
import re
from pathlib import Path

import yaml

from indexer.cli import serve

ROOT = Path(__file__).parents[2]


def options_of(command):
    assert command[:2] == ["indexer", "serve"]
    parser = argparse.ArgumentParser()
    serve.add_arguments(parser)
    return parser.parse_args(command[2:])


def test_the_image():
    dockerfile = (ROOT / "Dockerfile").read_text()
    options = options_of(json.loads(re.search(r"^CMD (.*)", dockerfile, re.MULTILINE)[1]))
    assert f"EXPOSE {options.port}\n" in dockerfile
    assert f"VOLUME /srv/{Path(options.index).parent}\n" in dockerfile


def test_the_search_service():
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["search"]
    [ports] = service["ports"]
    assert ports.startswith("127.0.0.1:")
    assert ports.endswith(f":{options_of(service['command']).port}")
    assert serve.TOKEN_VARIABLE in service["environment"]
