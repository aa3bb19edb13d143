"""Fixtures for tests that crawl."""

import pytest
from crawling import Crawler, Site
from postgres import running_postgres


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def crawler(tmp_path):
    command = Crawler(tmp_path)
    yield command
    command.close()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server
