"""Writes the Vortex fixtures, RELEASE/NAME[.compact].vortex, and the same rows as twins/NAME.parquet.

    .cache/venv/bin/python -m explore.format.vortex.testdata.generate

Each release of vortex-data is installed into .cache/vortex. The newest, which runs last, must read back every file.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from explore.format.vortex.testdata import tables

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[3] / ".cache" / "vortex"
NEWEST = "0.97.0"
# What each release needs beside the packages of .cache/venv.
RELEASES = {
    "0.36.1": "vortex-data==0.36.1 substrait==0.24.2",
    "0.56.0": "vortex-data==0.56.0 substrait==0.24.2 flatbuffers==26.12.11",
    "0.76.0": "vortex-data==0.76.0",
    NEWEST: "flatbuffers==26.12.11",
}

# Which releases write a table: by their minor version, with "c" for the compact writer.
FIXTURES: dict[Callable[[np.random.Generator], pa.Table], str] = {
    tables.plain: "36 56 76 97 97c",
    tables.integers: "36 56 56c 76 97 97c",
    tables.floats: "36 56 76 76c 97 97c",
    tables.reals: "76 97 97c",
    tables.strings: "36 56 76 97 97c",
    tables.text: "36 56 56c 76 76c 97 97c",
    tables.tokens: "97",
    tables.times: "36 56 76 97",
    tables.instants: "56 76 97",
    tables.datetimeparts: "36 56 76 97 97c",
    tables.decimals: "36 56 76 97",
    tables.wide_decimals: "56 76 97",
    tables.lists: "36 56 76 97 97c",
    tables.structs: "56 76 97",
    tables.struct_without_validity: "36",
    tables.list_kinds: "76 97",
    tables.maps: "97 97c",
    tables.extensions: "97",
    tables.variants: "97 97c",
    tables.statistics: "36 56 76 97",
    tables.ordered: "56 76 97 97c",
    tables.dictionaries: "97c",
    tables.root_number: "36 76 97",
    tables.root_list: "56 97",
    tables.empty: "36 56 76 97",
}
ASSEMBLED = {"0.56.0": "sliced", NEWEST: "unchosen"}
# The newest release refuses these, though their writers read them. Their empty files have one zone and no rows.
REFUSED = {"0.36.1/struct_without_validity", "0.36.1/empty", "0.76.0/empty"}


def seeded() -> np.random.Generator:
    return np.random.default_rng(6)


def write_twin(name: str, table: pa.Table) -> None:
    """Parquet has no negative scale, so such a column gets scale 0 and as many more digits."""
    for index, field in enumerate(table.schema):
        if pa.types.is_decimal(field.type) and field.type.scale < 0:
            whole = pa.decimal128(field.type.precision - field.type.scale, 0)
            table = table.set_column(index, field.with_type(whole), table[index].cast(whole))
    path = HERE / "twins" / f"{name}.parquet"
    counters = [field.name for field in table.schema if field.type == pa.int64() and len(table) > 10_000]
    pq.write_table(
        table,
        path,
        compression="zstd",
        compression_level=19,
        store_schema=False,
        write_statistics=False,
        use_dictionary=[name for name in table.column_names if name not in counters],
        column_encoding=dict.fromkeys(counters, "DELTA_BINARY_PACKED"),
    )
    if name == "variants":
        path.write_bytes(annotate_variants(path.read_bytes(), table.column_names))


def annotate_variants(file: bytes, names: list[str]) -> bytes:
    """Gives groups the logical type VARIANT, which pyarrow cannot be asked for, by adding to their Thrift."""
    start = len(file) - 8 - int.from_bytes(file[-8:-4], "little")
    footer = file[start:-8]
    for name in names:
        name_and_children = re.escape(bytes([0x18, len(name)]) + name.encode()) + b"\x15."
        footer = re.sub(name_and_children, lambda found: found[0] + b"\x5c\x0c\x20\0\0", footer, count=1)
    return file[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1"


def check(path: Path, table: pa.Table) -> None:
    import vortex

    if f"{path.parent.name}/{path.stem}" in REFUSED:
        return
    read = vortex.open(str(path)).scan().read_all()
    assert len(read) == len(table), path
    if len(table) == 0 or path.name.startswith("variants"):  # variants come back shredded in another way
        return
    found = pa.table({"value": read.to_arrow_array()}) if path.name.startswith("root") else read.to_arrow_table()
    for name in table.column_names:
        if pa.types.is_temporal(table[name].type):
            assert found[name].equals(table[name]), (path, name)
        else:  # text tells NaN from NULL and -0.0 from 0.0
            assert repr(found[name].to_pylist()) == repr(table[name].to_pylist()), (path, name)


def write_assembled(folder: Path, name: str) -> None:
    import vortex

    from explore.format.vortex.testdata import assembled, container

    fields, columns, nodes = zip(*getattr(assembled, name)(seeded()), strict=True)
    table = pa.table(list(columns), schema=pa.schema(fields))
    path = folder / f"{name}.vortex"
    vortex.io.write(table, str(path))
    path.write_bytes(container.assemble(container.part(path.read_bytes(), 0), len(table), list(nodes)))
    write_twin(name, table)


def write_release(release: str) -> None:
    import vortex.io

    folder = HERE / release
    minor = release.split(".")[1]
    for make, writers in FIXTURES.items():
        name, table = make.__name__, make(seeded())
        for writer in {minor, minor + "c"} & set(writers.split()):
            rows = vortex.array(table["value"].chunk(0) if name.startswith("root") else table)
            path = folder / (name + (".vortex" if writer == minor else ".compact.vortex"))
            if writer == minor:
                vortex.io.write(rows, str(path))
            else:
                options = vortex.io.VortexWriteOptions.compact()
                getattr(options, "write_path" if minor == "56" else "write")(rows, str(path))
        if release == NEWEST:
            write_twin(name, table)
            for path in [*HERE.glob(f"*/{name}.vortex"), *HERE.glob(f"*/{name}.compact.vortex")]:
                check(path, table)
    if release in ASSEMBLED:
        write_assembled(folder, ASSEMBLED[release])
    if release == NEWEST:
        for maker, name in ASSEMBLED.items():
            check(HERE / maker / f"{name}.vortex", pq.read_table(HERE / "twins" / f"{name}.parquet"))


def main() -> None:
    for name in ("twins", *RELEASES):
        shutil.rmtree(HERE / name, ignore_errors=True)
        (HERE / name).mkdir()
    for release, pins in RELEASES.items():
        packages = CACHE / release
        if not packages.exists():
            install = ["pip", "install", "--quiet", "--no-deps", "--target", str(packages)]
            subprocess.run([sys.executable, "-m", *install, *pins.split()], check=True)
        subprocess.run(
            [sys.executable, "-m", "explore.format.vortex.testdata.generate", release],
            env={**os.environ, "PYTHONPATH": str(packages)},
            check=True,
        )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        write_release(sys.argv[1])
    else:
        main()
