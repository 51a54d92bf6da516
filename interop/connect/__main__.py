"""Starts a Spark Connect server, compares answers with and without it, and uses the page on it in Chromium."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from interop.connect.cluster import Cluster, running_cluster
from interop.connect.queries import check_commands
from interop.local import PROJECT


def check_stand_in(cluster: Cluster) -> bool:
    """The tests in CI use a stand-in for Spark. This holds it and the real one to one contract."""
    test = ["go", "test", "-count=1", "-run=Contract", "./explore/table/spark"]
    environment = os.environ | {"LAKEGLASS_TEST_SPARK": cluster.url}
    return subprocess.run(test, cwd=PROJECT, env=environment, check=False).returncode == 0


def check_page(cluster: Cluster, only: str, screenshots: Path | None) -> bool:
    flags = [f"-spark={cluster.url}", f"-spark-jobs={cluster.jobs}", f"-spark-warehouse={cluster.warehouse}"]
    if screenshots:
        flags.append(f"-screenshots={screenshots.resolve()}")
    test = ["go", "test", "-count=1", "-timeout=45m", "-v", f"-run=^TestCluster.*({only})", "./browser-tests"]
    return subprocess.run(test + flags, cwd=PROJECT, check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path)
    parser.add_argument("--only", default="", metavar="REGEXP", help="only the page's tests with such a name")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="where to write pictures of the page")
    arguments = parser.parse_args()
    with running_cluster() as cluster:
        passed = [] if arguments.only else [check_commands(arguments.lakeglass, cluster), check_stand_in(cluster)]
        passed.append(check_page(cluster, arguments.only, arguments.screenshots))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
