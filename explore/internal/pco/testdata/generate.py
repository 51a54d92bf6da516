"""Has the pcodec library write test vectors to VERSION.jsonl, one chunk a line, with a digest of its numbers.

    .cache/venv/bin/python explore/internal/pco/testdata/generate.py

Each release is installed into .cache/pcodec.
"""

import base64
import hashlib
import importlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[3] / ".cache" / "pcodec"
NEWEST = "1.1.0"
RELEASES = ["0.2.0", "0.3.5", NEWEST]  # they write format versions 2, 3 and 4
TYPES = ["u1", "i1", "u2", "i2", "f2", "u4", "i4", "f4", "u8", "i8", "f8"]
COUNT = 790
PAGES = [530, 257, 3]  # whole and partial batches, and fewer numbers than some delta codings keep


def shapes(rng: np.random.Generator, kind: np.dtype[Any]) -> Iterator[tuple[str, Any, tuple[Any, ...]]]:
    """Numbers, each with the mode that suits them."""
    wave = np.sin(np.arange(COUNT) / 20) * 50 + rng.integers(0, 3, COUNT) + (0 if kind.kind in "if" else 60)
    noise = np.frombuffer(rng.bytes(COUNT * kind.itemsize), kind)
    rare = rng.random(COUNT) < 0.03
    yield "wave", np.where(rare, noise, wave.round().astype(kind)), ("classic",)
    yield "few", np.tile(rng.choice(noise[:9], 79), 10), ("try_dict",)
    if kind.kind == "f":
        special = rng.choice(np.array([np.nan, -np.nan, np.inf, -np.inf, -0.0, np.finfo(kind).max], kind), COUNT)
        odd = np.where(rng.random(COUNT) < 0.5, special, noise)
        yield "tenths", np.where(rare, odd, (wave.round() / 10).astype(kind)), ("try_float_mult", 0.1)
        yield "coarse", np.where(rare, odd, wave.round().astype(kind)), ("try_float_quant", 3)
    else:
        yield "multiples", (wave.astype(np.int64) * 7 + rare).astype(kind), ("try_int_mult", 7)


def chunk(pcodec: Any, name: str, numbers: Any, pages: list[int], **options: Any) -> str:
    config = pcodec.ChunkConfig(paging_spec=pcodec.PagingSpec.exact_page_sizes(pages), **options)
    file: Any = importlib.import_module("pcodec.wrapped").FileCompressor()
    writer = file.chunk_compressor(numbers, config)
    meta = writer.write_meta() if hasattr(writer, "write_meta") else writer.write_chunk_meta()
    record = {
        "name": f"{numbers.dtype.name} {name}",
        "width": numbers.itemsize,
        "kind": "uif".index(numbers.dtype.kind),
        "header": file.write_header(),
        "meta": meta,
        "counts": pages,
        "pages": [writer.write_page(page) for page in range(len(pages))],
        "sha256": hashlib.sha256(numbers.tobytes()).digest(),
    }
    return json.dumps(record, default=lambda data: base64.b64encode(data).decode(), separators=(",", ":"))


def chunks(release: str) -> Iterator[str]:
    pcodec: Any = importlib.import_module("pcodec")
    rng = np.random.default_rng(1)
    for kind in map(np.dtype, TYPES if release == NEWEST else ["i4", "f8"]):
        for shape, numbers, (mode, *arguments) in shapes(rng, kind):
            if release != NEWEST:
                yield chunk(pcodec, shape, numbers, PAGES)
                continue
            spec = pcodec.DeltaSpec
            deltas = {"plain": spec.no_op(), "consecutive": spec.try_consecutive(1), "lookback": spec.try_lookback()}
            if shape == "wave":
                deltas["seventh order"] = spec.try_consecutive(7)
            if kind.itemsize <= 4:
                deltas["convolution"] = spec.try_conv1(3)
            options = {"mode_spec": getattr(pcodec.ModeSpec, mode)(*arguments), "enable_8_bit": True}
            for name, delta in deltas.items():
                yield chunk(pcodec, f"{shape} {name}", numbers, PAGES, delta_spec=delta, **options)
    yield chunk(pcodec, "one", np.array([-5]), [1])
    yield chunk(pcodec, "constant", np.full(COUNT, 2.5), PAGES)
    yield chunk(pcodec, "noise", rng.integers(0, 2**64, COUNT, np.uint64), [COUNT])
    if release == NEWEST:
        yield chunk(pcodec, "prices", (rng.lognormal(7, 1, 8192)).round() / 100, [8192])
        yield chunk(pcodec, "times", rng.geometric(0.1, 8192).cumsum(), [8192])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        (HERE / f"{sys.argv[1]}.jsonl").write_text("".join(line + "\n" for line in chunks(sys.argv[1])))
    else:
        for release in RELEASES:
            packages = CACHE / release
            if not packages.exists():
                install = ["pip", "install", "--quiet", "--no-deps", "--target", str(packages), f"pcodec=={release}"]
                subprocess.run([sys.executable, "-m", *install], check=True)
            subprocess.run(
                [sys.executable, __file__, release], env={**os.environ, "PYTHONPATH": str(packages)}, check=True
            )
