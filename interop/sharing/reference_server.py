"""Runs the Delta Sharing project's reference server on loopback. Needs Java."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from interop.local import PROJECT, free_port
from interop.sharing.storage import REGION, Storage

START_PATIENCE = 90
LOG = "server.log"

# With these, the AWS SDK looks nowhere else for credentials or a region.
AWS_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "fake",
    "AWS_SECRET_ACCESS_KEY": "fake",
    "AWS_REGION": REGION,
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_CREDENTIAL_PROFILES_FILE": os.devnull,
}


def fetch_jars() -> Path | None:
    """None if there is no Maven, or it cannot get them. It then says why."""
    jars, maven = PROJECT / ".cache" / "sharing-server", shutil.which("mvn")
    if maven and not jars.exists():
        partial, project = jars.with_suffix(".partial"), Path(__file__).with_name("pom.xml")
        flags = ["--batch-mode", "--quiet", f"--file={project}", f"-DoutputDirectory={partial}"]
        if subprocess.run([maven, *flags, "dependency:copy-dependencies"], check=False).returncode == 0:
            partial.replace(jars)
    return jars if jars.exists() else None


def files_last_signed(profile: Path) -> int:
    """How many files were in the last answer to a query, by the server's log."""
    return int(re.findall(r"sign (\d+) urls", profile.with_name(LOG).read_text())[-1])


def write_storage_settings(folder: Path, storage: Storage) -> None:
    """The folder goes on the class path."""
    settings = {
        "aws.credentials.provider": "com.amazonaws.auth.EnvironmentVariableCredentialsProvider",
        "connection.ssl.enabled": "false",
        "endpoint": f"http://{storage.host}",
        "endpoint.region": REGION,
        "path.style.access": "true",
    }
    entries = (
        f"<property><name>fs.s3a.{name}</name><value>{value}</value></property>" for name, value in settings.items()
    )
    (folder / "core-site.xml").write_text(f"<configuration>{''.join(entries)}</configuration>")
    # From 1.2.0 the server signs URLs for its region's endpoint, whatever fs.s3a.endpoint says.
    # This replaces the SDK's list of endpoints with one in which that is ours.
    endpoint = {"hostname": storage.host, "protocols": ["http"]}
    partition = {
        "partition": "aws",
        "partitionName": "loopback",
        "dnsSuffix": "localhost",
        "regionRegex": ".*",
        "defaults": endpoint,
        "regions": {REGION: {"description": "loopback"}},
        "services": {"s3": {"endpoints": {REGION: endpoint}}},
    }
    endpoints = folder / "com" / "amazonaws" / "partitions" / "override" / "endpoints.json"
    endpoints.parent.mkdir(parents=True)
    endpoints.write_text(json.dumps({"version": 3, "partitions": [partition]}))


def await_start(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + START_PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
        except ConnectionRefusedError:
            time.sleep(0.2)
        else:
            return
    raise SystemExit(f"the reference server did not start:\n{log.read_text()}")


def insist_on_loopback(endpoint: str, token: str, shares: list[Any], storage: Storage) -> None:
    """Looks at the first table's URLs, before any client can follow one."""
    share = shares[0]
    schema = share["schemas"][0]
    query = f"{endpoint}/shares/{share['name']}/schemas/{schema['name']}/tables/{schema['tables'][0]['name']}/query"
    request = Request(query, b"{}", {"Authorization": f"Bearer {token}", "Content-Type": "application/json"})
    with urlopen(request) as response:
        hosts = {urlsplit(line["file"]["url"]).netloc for line in map(json.loads, response) if "file" in line}
    if hosts != {storage.host}:
        raise SystemExit(f"the reference server signs URLs for {hosts}, and not for {storage.host}")


@contextmanager
def reference_server(jars: Path, folder: Path, storage: Storage, shares: list[Any], url_life: int) -> Iterator[Path]:
    """Yields the recipient's profile. Shares are as in the server's settings, and URLs last url_life seconds."""
    folder.mkdir()
    write_storage_settings(folder, storage)
    port, token, settings, log = free_port(), secrets.token_hex(16), folder / "server.yaml", folder / LOG
    values = {"version": 1, "host": "127.0.0.1", "port": port, "endpoint": "/delta-sharing", "shares": shares}
    values |= {"authorization": {"bearerToken": token}, "preSignedUrlTimeoutSeconds": url_life}
    values |= dict.fromkeys(
        ["evaluatePredicateHints", "evaluateJsonPredicateHints", "evaluateJsonPredicateHintsV2"], True
    )
    settings.write_text(json.dumps(values))
    command = ["java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.timezone=UTC"]
    command += ["-cp", f"{folder}{os.pathsep}{jars / '*'}", "io.delta.sharing.server.DeltaSharingService"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | AWS_ENVIRONMENT
    with (
        log.open("wb") as output,
        subprocess.Popen([*command, f"--config={settings}"], stdout=output, stderr=output, env=environment) as server,
    ):
        try:
            await_start(server, port, log)
            endpoint, profile = f"http://127.0.0.1:{port}/delta-sharing", folder / "reference.share"
            insist_on_loopback(endpoint, token, shares, storage)
            profile.write_text(json.dumps({"shareCredentialsVersion": 1, "endpoint": endpoint, "bearerToken": token}))
            yield profile
        finally:
            server.kill()
