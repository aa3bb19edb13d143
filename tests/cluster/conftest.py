"""A real Dask scheduler with two worker processes, and a real S3 server, both on loopback."""

import logging
import os

import pytest

from indexer.cluster import shares


@pytest.fixture(scope="session")
def dask_client():
    distributed = pytest.importorskip("distributed", reason="Dask is not installed")
    import dask

    with (
        # By default a killed worker is given up after 15 s, which a busy machine can exceed.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "120s"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(dask_client):
    """Of a cluster at full strength, whatever an earlier test did to it."""
    dask_client.wait_for_workers(2, timeout=60)
    return dask_client.scheduler.address


@pytest.fixture(autouse=True)
def small_shares(monkeypatch):
    monkeypatch.setattr(shares, "MIN_BYTES", 5_000)
    monkeypatch.setattr(shares, "MAX_BYTES", 25_000)
    monkeypatch.setattr(shares, "_BYTES_PER_OPENING", 100)


@pytest.fixture(scope="session")
def s3_environment():
    pytest.importorskip("s3fs", reason="s3fs is not installed")
    moto = pytest.importorskip("moto.server", reason="moto is not installed")
    server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        yield environment
    server.stop()


@pytest.fixture
def bucket(s3_environment):
    """A new bucket, written through a client that shares no cache with the indexer's."""
    import boto3

    return boto3.resource("s3").create_bucket(Bucket=f"books-{os.urandom(4).hex()}")
