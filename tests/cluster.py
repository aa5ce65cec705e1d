"""A real PostgreSQL and a real S3 server, on loopback, for as long as the tests run."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest
import requests
import s3fs

from lti_app.core.files import list_files
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.server.backups import restore
from tests import needs

BUCKET = "foreread"
_numbers = itertools.count()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    """Give the condition's first true value. A refused connection counts as "not yet"."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except requests.ConnectionError:
            pass
        time.sleep(0.05)
    raise TimeoutError(f"Waited {seconds} seconds in vain")


@dataclass(frozen=True)
class Postgres:
    programs: Path
    folder: str
    port: int

    def run(self, program, *arguments):
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        command = [self.programs / program, "-D", self.folder, *arguments]
        subprocess.run(command, user=user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self.run("pg_ctl", "start", "-o", options, "-l", f"{self.folder}/log")

    def crash(self):
        self.run("pg_ctl", "stop", "-m", "immediate")

    def new_database(self, template="template1"):
        server, name = f"postgresql://foreread@127.0.0.1:{self.port}", f"site{next(_numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"


@pytest.fixture(scope="session")
def postgres():
    # Debian keeps the server's programs off the PATH.
    found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")] or [needs.program("pg_ctl")]
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        server = Postgres(Path(found[0]).parent, folder, free_port())
        server.run("initdb", "-U", "foreread", "-A", "trust", "-E", "UTF8", "--no-sync")
        server.start()
        yield server
        server.crash()


def _point_at(port, patch):
    patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
    patch.setenv("AWS_ACCESS_KEY_ID", "tests")
    patch.setenv("AWS_SECRET_ACCESS_KEY", "tests-secret")
    patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    patch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def s3_that_is_down(monkeypatch):
    with socket.socket() as deaf:  # holds a port, and never listens on it
        deaf.bind(("127.0.0.1", 0))
        _point_at(deaf.getsockname()[1], monkeypatch)
        s3fs.S3FileSystem.clear_instance_cache()
        yield f"s3://{BUCKET}"
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """Points the environment, which processes under test inherit, at SeaweedFS."""
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    ports = [
        f"-{part}.port{kind}={port if (part, kind) == ('s3', '') else free_port()}"
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    ]
    command = [needs.program("weed"), "server", "-s3", f"-dir={folder}", *ports]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64", "-volume.max=16"]
    with pytest.MonkeyPatch.context() as patch, open(folder / "log", "wb") as log:
        _point_at(port, patch)
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
            try:
                wait_until(lambda: requests.get(f"http://127.0.0.1:{port}/status").ok)
                s3fs.S3FileSystem().mkdir(BUCKET)
                yield f"s3://{BUCKET}"
            finally:
                server.kill()


def _settings(folder, database_url, s3):
    return Settings(
        home=folder / "node",
        public_url="https://localhost",
        database_url=database_url,
        files_url=f"{s3}/site{next(_numbers)}",
    )


@pytest.fixture
def cluster_settings(postgres, s3, tmp_path):
    """An empty installation on both."""
    return _settings(tmp_path, postgres.new_database(), s3)


@pytest.fixture(scope="session")
def stocked_cluster(postgres, s3, stocked_home, tmp_path_factory):
    site = open_site(_settings(tmp_path_factory.mktemp("cluster"), postgres.new_database(), s3))
    restore(site, stocked_home.with_suffix(".zip"))
    site.disconnect()
    return site


@pytest.fixture
def cluster_site(postgres, s3, stocked_cluster, tmp_path):
    """A copy of the stocked installation, which is quicker than restoring it again."""
    template = stocked_cluster.settings.database_url.rpartition("/")[2]
    site = open_site(_settings(tmp_path, postgres.new_database(template), s3))
    for path in list_files(stocked_cluster.files):
        site.files.pipe_file(path, stocked_cluster.files.cat_file(path))
    return site
