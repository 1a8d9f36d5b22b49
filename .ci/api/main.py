"""Fails if the crate `hostcheck` has lost or changed anything in `released.txt`.

With `--list` it prints today's API instead, which is what a release stores in that file.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

from listing import Listing, breaks, feature_lines
from workspace import Workspace

FACADE = "hostcheck"
HERE = Path(__file__).resolve().parent


def todays_api() -> set[str]:
    command = ["cargo", "metadata", "--format-version", "1", "--no-deps"]
    metadata = json.loads(subprocess.check_output(command, cwd=HERE))
    # Cargo must see these flags, or it would take fresh HTML as a sign that the JSON is fresh.
    flags = "-Z unstable-options --output-format json --cap-lints allow"
    subprocess.run(
        ["cargo", "doc", "--workspace", "--lib", "--no-deps", "--quiet"],
        cwd=HERE,
        env={**os.environ, "RUSTDOC": str(HERE / "unstable-rustdoc"), "RUSTDOCFLAGS": flags},
        check=True,
    )
    packages = {package["name"]: package for package in metadata["packages"]}
    published = [name for name, package in packages.items() if package["publish"] != []]
    folder = Path(metadata["target_directory"]) / "doc"
    workspace = Workspace(folder, [name.replace("-", "_") for name in published])
    return Listing(workspace, FACADE).lines | set(feature_lines(packages[FACADE]["features"]))


def main(arguments: list[str]) -> int:
    if arguments not in ([], ["--list"]):
        print(__doc__, file=sys.stderr)
        return 2
    today = todays_api()
    if arguments:
        print(*sorted(today), sep="\n")
        return 0
    released = set((HERE / "released.txt").read_text(encoding="utf-8").splitlines())
    found = breaks(released, today)
    for line in found:
        print(line)
    print(f"{len(found)} breaks in the {len(released)} lines of the released API")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
