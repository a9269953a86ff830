"""Prints each requirement, of the file in argv[1], that this Python does not meet."""

import importlib
import re
import sys
from collections.abc import Iterator
from importlib import metadata, util
from pathlib import Path

# pip carries a copy of `packaging`, so most Pythons have one or the other.
HOMES = {"packaging": "packaging", "pip": "pip._vendor.packaging"}


def lines_of(path: Path, seen: set[Path]) -> Iterator[str]:
    if path in seen:
        return
    seen.add(path)
    for raw in re.sub(r"\\\r?\n", " ", path.read_text("utf-8-sig", "replace")).splitlines():
        line = re.split(r"(?:^|\s)#|\s--", raw)[0].strip()
        included = re.match(r"(?:-r|--requirement)[\s=]*(.+)", line)
        if included:
            yield from lines_of((path.parent / included[1]).resolve(), seen)
        elif line and not line.startswith("-"):
            yield line


def unmet(line: str, home: str) -> str:
    requirements = importlib.import_module(f"{home}.requirements")
    try:
        wanted = requirements.Requirement(line)
    except requirements.InvalidRequirement:
        return "" if "/" in line else f"{line} (not a requirement)"  # a bare path names no package
    if wanted.marker and not wanted.marker.evaluate():
        return ""
    try:
        version = metadata.version(wanted.name)
    except metadata.PackageNotFoundError:
        return f"{wanted.name}{wanted.specifier} (not installed)"
    if wanted.specifier.contains(version, prereleases=True):
        return ""
    return f"{wanted.name}{wanted.specifier} (installed {version})"


def main(file: str) -> None:
    home = next((home for name, home in HOMES.items() if util.find_spec(name)), None)
    if home is None:
        sys.exit("it has neither pip nor packaging")
    for line in lines_of(Path(file), set()):
        print(unmet(line, home))


main(sys.argv[1])
