"""pyproject.toml declares what the source imports and no more, and requirements.lock fits it."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
GROUPS = {"core": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}

# Where the source may import the packages of each group.
HOMES = {
    "core": ("bookcrawler/", "indexer/", "data/shop/"),
    "web": ("indexer/web/",),
    "semantic": ("indexer/semantic/",),
    "cluster": ("indexer/cluster/", "indexer/ingest/", "bookcrawler/frontier/"),
    "parquet": ("indexer/ingest/",),
    "mcp": ("indexer/mcp.py",),
    "render": ("bookcrawler/downloading/", "bookcrawler/middlewares/"),
}
USED_WITHOUT_AN_IMPORT = {
    "pyspellchecker",  # Its word lists are read as files.
    "python-multipart",  # Starlette reads uploads with it.
}


def requirements(group):
    return [each for each in map(Requirement, GROUPS[group]) if each.name != "bookcrawler"]


def names(*groups):
    return {each.name for group in groups for each in requirements(group)}


def imported_modules(path):
    """Top-level names, less those that only a type checker imports."""
    nodes = [ast.parse(path.read_text("utf-8"))]
    for node in nodes:
        match node:
            case ast.Import():
                yield from (alias.name.partition(".")[0] for alias in node.names)
            case ast.ImportFrom(level=0):
                yield node.module.partition(".")[0]
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                nodes += node.orelse
            case _:
                nodes += ast.iter_child_nodes(node)


@pytest.fixture(scope="module")
def imports():
    """Each Python file's path, and the packages that it imports from outside the project."""
    folders = "bookcrawler", "indexer", "data/shop", "tests"
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    scripts = {path.stem for path in paths if path.parent.name in ("support", "shop")}
    not_packages = {"bookcrawler", "indexer", *scripts, *sys.stdlib_module_names}
    providers = packages_distributions()
    return {
        path.relative_to(ROOT).as_posix(): {
            canonicalize_name(providers.get(module, [module])[0])
            for module in set(imported_modules(path)) - not_packages
        }
        for path in paths
    }


def test_every_import_is_declared_in_the_group_that_needs_it(imports):
    def declared_for(path):
        if path.startswith("tests/"):
            return names(*HOMES, "test")
        return names(*(group for group, homes in HOMES.items() if path.startswith(homes)))

    undeclared = {path: packages - declared_for(path) for path, packages in imports.items()}
    assert {path: packages for path, packages in undeclared.items() if packages} == {}


@pytest.mark.parametrize("group", HOMES)
def test_every_dependency_is_used(imports, group):
    used = {name for path in imports if path.startswith(HOMES[group]) for name in imports[path]}
    assert names(group) - used - USED_WITHOUT_AN_IMPORT == set()


@pytest.mark.parametrize("group", GROUPS)
def test_every_requirement_has_a_floor_and_a_pin_within_its_bounds(group):
    lock = (ROOT / "requirements.lock").read_text()
    for each in requirements(group):
        pins = re.findall(rf"^{each.name}==(\S+)", lock, re.MULTILINE)
        assert any(bound.operator == ">=" for bound in each.specifier), each
        assert pins and all(pin in each.specifier for pin in pins), (each, pins)


def test_the_lock_holds_only_pins():
    """A host or a path would tie it to the machine that wrote it."""
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w-]+==[\w.]+( ; [^/]+)?", line)] == []
