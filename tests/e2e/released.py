"""What users stored with a released Hame. To add a release's fixture, run this file with
HAME_BUILD=/tmp/hame, after `./dev install /tmp/hame`. Never change a fixture that is there."""

import json
import shutil
import tarfile
from pathlib import Path

import support
from campaigns import Campaign
from clinic import READS, conversation
from learning import CHORES, learn, lesson, traced

FOLDER = support.ROOT / "tests/data/released"
VIEWS = [
    "capture list",
    "package inspect p.jdsl",
    "package verify p.jdsl",
    "trace campaign",
    "experience list mine",
]


def views(hame):
    shown = {words: hame.json(*words.split()) for words in VIEWS} | {"episodes": hame.export()}
    return json.loads(json.dumps(shown).replace(str(hame.folder), "~"))


def make(hame):
    campaign = Campaign(hame)
    campaign.agent(implementation=traced(CHORES))
    campaign.build(experiments=3)
    learn(campaign, [lesson()])
    hame.compile(map(conversation, range(40)), "--read-only", READS)
    hame("package", "keygen", "author")
    hame("package", "sign", "p.jdsl", "--key", "author")
    shutil.rmtree(hame.home / "keys")
    hame.write("views.json", json.dumps(views(hame)))
    version = hame("--version").stdout.split()[1]
    with tarfile.open(FOLDER / f"{version}.tar.xz", "x:xz") as archive:
        for name in ("home", "campaign", "p.jdsl", "views.json"):
            archive.add(hame.folder / name, name)


if __name__ == "__main__":
    Path("/tmp/hame-user").mkdir()
    make(support.Hame(Path("/tmp/hame-user")))
