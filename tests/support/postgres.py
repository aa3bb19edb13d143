"""A throwaway PostgreSQL server on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from crawling import wait_for

PASSWORD = "s3cret-in-no-log"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self, programs: Path, folder: Path):
        self._programs, self._folder = programs, folder
        self.port = free_port()
        # PostgreSQL will not run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
            shutil.chown(folder / "password", self._user)
        options = "-U crawler --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        self._run("initdb", *options.split())

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "db", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self):
        """Without a checkpoint or a goodbye, as in a crash."""
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def url(self, database="postgres"):
        return f"postgresql://crawler:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @contextmanager
    def pooled(self, url):
        """The URL by way of PgBouncer in transaction mode, which forgets each session's state."""
        program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
        if not program:
            pytest.skip("PgBouncer is not installed (apt install pgbouncer)")
        port = free_port()
        (self._folder / "pool.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=crawler password={PASSWORD}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
            "server_reset_query_always = 1\n"
        )
        with subprocess.Popen(
            [program, "-q", "pool.ini"], cwd=self._folder, user=self._user
        ) as pool:
            try:
                wait_for(lambda: _is_listening(port))
                yield url.replace(f":{self.port}/", f":{port}/")
            finally:
                pool.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_postgres():
    """Start a server, or skip the test if none is installed."""
    pytest.importorskip("psycopg", reason='psycopg is not installed (the "cluster" extra)')
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed (apt install postgresql)")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        server = Postgres(found[-1].parent, Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()
