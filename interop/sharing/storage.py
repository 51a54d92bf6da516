"""An S3 server on loopback: moto, with a count of what signed URLs download and the expiry that moto leaves out."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from moto.core import DEFAULT_ACCOUNT_ID
from moto.moto_server.werkzeug_app import create_backend_app
from moto.s3.models import s3_backends
from werkzeug.serving import make_server

REGION = "us-east-1"


def expiry_of(parameters: dict[str, str]) -> float | None:
    """None if the URL is not signed. The AWS SDK signs in either of two ways."""
    if "X-Amz-Expires" in parameters:
        return datetime.fromisoformat(parameters["X-Amz-Date"]).timestamp() + int(parameters["X-Amz-Expires"])
    return float(parameters["Expires"]) if "Expires" in parameters else None


class Storage:
    def __init__(self) -> None:
        self.host = ""
        self.downloaded = self.expired = self.authorized_downloads = 0
        # Runs once, at the next download. All downloads wait for it.
        self.interlude: Callable[[], None] | None = None
        self.downloading, self.using_moto = threading.Lock(), threading.Lock()
        self.moto, self.backend = create_backend_app("s3"), s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
        self.stored: dict[str, set[str]] = {}

    def upload(self, table: Path, name: str = "") -> str:
        """Copies what is new, with its file time, and returns the table's location."""
        # moto goes through a whole bucket for each listing.
        bucket = (name or table.name).replace("_", "-")
        with self.using_moto:
            if bucket not in self.stored:
                self.backend.create_bucket(bucket, REGION)
            keys = self.stored.setdefault(bucket, set())
            for file in table.rglob("*"):
                key = f"table/{file.relative_to(table).as_posix()}"
                if file.is_file() and key not in keys:
                    stored = self.backend.put_object(bucket, key, file.read_bytes())
                    stored.last_modified = datetime.fromtimestamp(file.stat().st_mtime, UTC).replace(tzinfo=None)
                    keys.add(key)
        return f"s3a://{bucket}/table"

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        expiry = expiry_of(dict(parse_qsl(environ["QUERY_STRING"])))
        if expiry is None:
            return [self.answer(environ, start_response)]
        with self.downloading:
            if self.interlude:
                self.interlude()
                self.interlude = None
            self.authorized_downloads += "HTTP_AUTHORIZATION" in environ
            if time.time() > expiry:
                self.expired += 1
                start_response("403 Forbidden", [("Content-Type", "application/xml")])
                return [b"<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>"]
            body = self.answer(environ, start_response)
            self.downloaded += len(body)
            return [body]

    def answer(self, environ: dict[str, Any], start_response: Any) -> bytes:
        with self.using_moto:
            return b"".join(self.moto(environ, start_response))


@contextmanager
def running_storage() -> Iterator[Storage]:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    storage = Storage()
    server = make_server("127.0.0.1", 0, storage, threaded=True)
    storage.host = f"127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield storage
    finally:
        server.shutdown()
