"""Checks the layout procedures against pyarrow, DuckDB's parquet_metadata and vortex-data."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import vortex

from interop.local import PROJECT
from interop.procedures import ask, report, same

CORPUS = PROJECT.parent / "shared" / "corpus"


def check_with_pyarrow(path: Path, chunks: list[dict[str, Any]], metadata: Any) -> None:
    same("chunk count", path.name, len(chunks), metadata.num_row_groups * metadata.num_columns)
    for ours in chunks:
        place = (path.name, ours["row_group"], ours["column_name"])
        theirs = metadata.row_group(ours["row_group"]).column(ours["column_index"])
        names = ["stored_name", "physical_type", "stored_bytes", "uncompressed_bytes", "stored_values"]
        stated = [
            theirs.path_in_schema,
            theirs.physical_type,
            theirs.total_compressed_size,
            theirs.total_uncompressed_size,
            theirs.num_values,
        ]
        same("pyarrow chunk", place, [ours[name] for name in names], stated)
        # pyarrow has no name for the newest encodings.
        if "UNKNOWN" not in theirs.encodings:
            same(
                "pyarrow encodings",
                place,
                set(ours["encodings"].split(", ") if ours["encodings"] else []),
                set(theirs.encodings),
            )
        same("pyarrow page index", place, ours["index_bytes"] > 0, theirs.has_column_index or theirs.has_offset_index)
        if (
            ours["bounds"] in ("exact", "loose")
            and ours["data_type"] in ("int", "bigint", "string")
            and theirs.is_stats_set
        ):
            statistics = theirs.statistics
            if statistics.has_min_max:
                bounds = [
                    raw.decode(errors="replace") if isinstance(raw, bytes) else str(raw)
                    for raw in (statistics.min_raw, statistics.max_raw)
                ]
                if "\ufffd" not in "".join(bounds):
                    same("pyarrow bounds", place, [ours["min_value"], ours["max_value"]], bounds)


def check_with_duckdb(path: Path, chunks: list[dict[str, Any]]) -> None:
    stated = "compression, stats_null_count, coalesce(bloom_filter_offset, 0) > 0, bloom_filter_length, total_compressed_size"
    try:
        rows = duckdb.execute(
            f"SELECT {stated} FROM parquet_metadata(?) ORDER BY row_group_id, column_id", [str(path)]
        ).fetchall()
    except duckdb.Error:
        return
    for ours, theirs in zip(chunks, rows, strict=True):
        names = ["codec", "null_count", "bloom_filter", "bloom_filter_bytes", "stored_bytes"]
        same(
            "DuckDB chunk",
            (path.name, ours["row_group"], ours["column_name"]),
            tuple(ours[name] for name in names),
            theirs,
        )


def check_parquet(lakeglass: str, path: Path) -> None:
    try:
        file = pq.ParquetFile(path)
        # Damaged files are in the corpus too.
        ask(lakeglass, "SELECT count(*) FROM t", t=path)
    except (pa.ArrowException, OSError, ValueError):
        return
    chunks = ask(lakeglass, "CALL layout_chunks('t')", t=path)
    check_with_pyarrow(path, chunks, file.metadata)
    check_with_duckdb(path, chunks)
    sections = {row["section"]: row for row in ask(lakeglass, "CALL layout_sections('t')", t=path)}
    same("footer", path.name, sections["footers"]["stored_bytes"], file.metadata.serialized_size + 8)
    same("writer", path.name, sections["footers"]["writers"] or "", file.metadata.created_by or "")


def check_pages(lakeglass: str, folder: Path) -> None:
    """pyarrow lists no pages, but it can be told where to cut them."""
    numbers = [None if i % 7 == 0 else i * i % 1009 for i in range(5000)]
    table = pa.table({"n": numbers, "list": [[i] * (i % 3) for i in range(5000)]})
    for version in ("1.0", "2.0"):
        for indexed in (False, True):
            path = folder / f"pages-{version}-{indexed}.parquet"
            pq.write_table(
                table,
                path,
                row_group_size=2000,
                max_rows_per_page=500,
                data_page_version=version,
                write_page_index=indexed,
            )
            check_parquet(lakeglass, path)
            pages = ask(lakeglass, "CALL layout_pages('t')", t=path)
            ours = [
                (
                    2000 * p["row_group"] + p["first_row"],
                    p["stored_rows"],
                    p["null_count"],
                    p["min_value"],
                    p["max_value"],
                )
                for p in pages
                if p["column_name"] == "n" and p["page_type"] != "DICTIONARY_PAGE"
            ]
            cuts = [[n for n in numbers[at : at + 500] if n is not None] for at in range(0, 5000, 500)]
            same(
                "pages",
                path.name,
                ours,
                [(500 * i, 500, 500 - len(cut), str(min(cut)), str(max(cut))) for i, cut in enumerate(cuts)],
            )
            metadata = pq.read_metadata(path)
            columns = [metadata.row_group(g).column(c) for g in range(3) for c in range(2)]
            sums = [sum(page[name] for page in pages) for name in ("stored_bytes", "uncompressed_bytes")]
            same(
                "page sizes",
                path.name,
                sums,
                [sum(c.total_compressed_size for c in columns), sum(c.total_uncompressed_size for c in columns)],
            )


def encodings_in(array: Any) -> set[str]:
    return set(re.findall(r"((?:vortex|fastlanes)\.\w+)(?:\.v\d+)?\(", array.display_tree()))


def check_vortex(lakeglass: str, folder: Path) -> None:
    """vortex-data shows no layouts, but its splits are where they cut the rows, and its arrays keep their encodings."""
    rows = range(700_000)
    table = pa.table(
        {
            "run": list(rows),
            "small": [i * 7919 % 1000 + 10**6 for i in rows],
            "price": [i * 7919 % 99991 / 100 for i in rows],
        }
    )
    for name in table.column_names:
        path = folder / f"{name}.vortex"
        vortex.io.write(table.select([name]), str(path))
        file = vortex.open(str(path))
        tree = ask(lakeglass, f"CALL layout_tree('t', column => '{name}')", t=path)
        leaves = [node for node in tree if node["layout"] == "vortex.flat" and node["role"] not in ("zones", "values")]
        cuts = {sum(node["stored_rows"] for node in leaves[: i + 1]) for i in range(len(leaves))}
        same("Vortex rows", name, max(cuts), len(file))
        same("Vortex chunks", name, cuts - {end for _, end in file.splits()}, set())
        stored = " ".join(node["encodings"] or "" for node in tree if node["role"] != "zones")
        found = set().union(*(encodings_in(array) for array in file.scan()))
        # A scan wraps what it read, and so only the compressed encodings are the file's own.
        own = {each for each in found if each.startswith("fastlanes.") or each in ("vortex.alp", "vortex.sequence")}
        same("Vortex encodings", name, (bool(own), {each for each in own if each not in stored}), (True, set()))
    for path in sorted((CORPUS / "vortex").rglob("*.vortex")):
        try:
            length = len(vortex.open(str(path)))
            ask(lakeglass, "SELECT count(*) FROM t", t=path)
        except (RuntimeError, ValueError):
            continue
        same("Vortex root", path.name, ask(lakeglass, "CALL layout_tree('t')", t=path)[0]["stored_rows"], length)
        same(
            "Vortex bytes",
            path.name,
            sum(row["stored_bytes"] for row in ask(lakeglass, "CALL layout_sections('t')", t=path)),
            path.stat().st_size,
        )


def main(lakeglass: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        duckdb.sql(
            f"COPY (SELECT i % 500 AS n, 'v' || i % 300 AS s FROM range(300000) r(i)) TO '{folder / 'bloom.parquet'}'"
        )
        for path in [folder / "bloom.parquet", *sorted((CORPUS / "parquet").rglob("*.parquet"))]:
            check_parquet(lakeglass, path)
        check_pages(lakeglass, folder)
        check_vortex(lakeglass, folder)
    return report()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
