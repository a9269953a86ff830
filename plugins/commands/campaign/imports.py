"""Prints the folders of a repository from which this Python imports, as after `pip install -e`."""

import json
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlparse

repository = Path(sys.argv[1])
folders = [Path(entry) for entry in sys.path[1:]]
for package in metadata.distributions():
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        folders.append(Path(unquote(urlparse(origin["url"]).path)))
for folder in dict.fromkeys(folder.resolve() for folder in folders):
    if folder.is_relative_to(repository) and not folder.is_relative_to(Path(sys.prefix).resolve()):
        print(folder.relative_to(repository))
