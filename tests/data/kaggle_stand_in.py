"""The commands of the kaggle CLI 2.2.5 that Hame uses, with its output. It is quick to start.

`./dev test hosts` runs the same tests with the real program in its place.
"""

import argparse
import io
import json
import os
import sys
import zipfile
from http.client import HTTPConnection, HTTPException
from pathlib import Path


def request(method, path, body):
    site = HTTPConnection("127.0.0.1", int(os.environ["STAND_IN_PORT"]))
    try:
        site.request(method, path, body)
        response = site.getresponse()
    except (OSError, HTTPException) as error:
        sys.exit(f"('Connection aborted.', {error!r})")
    if response.status != 200:
        sys.exit(f"{response.status} Client Error: {response.reason} for url: {path}")
    return response.read()


def call(name, **fields):
    return json.loads(request("POST", f"/{name}", json.dumps(fields)))


def show(rows, nothing):
    assert given.format == "json"
    print(json.dumps(rows, indent=2) if rows else nothing)


def submit():
    fields = {"competitionName": subject, "submissionDescription": given.message}
    if given.kernel:
        owner, slug = given.kernel.split("/")
        kernel = {"kernelOwner": owner, "kernelSlug": slug, "kernelVersion": int(given.version)}
        answer = call("CreateCodeSubmission", fileName=given.file, **kernel, **fields)
    else:
        token = call("StartSubmissionUpload", fileName=Path(given.file).name)["token"]
        request("PUT", f"/upload/{token}", Path(given.file).read_bytes())
        answer = call("CreateSubmission", blobFileTokens=token, **fields)
    print(f"Submission ref: {answer['ref']}\n{answer['message']}", end="")


def push():
    metadata = json.loads(Path(given.path, "kernel-metadata.json").read_text())
    answer = call(
        "SaveKernel",
        slug=metadata["id"],
        text=Path(given.path, metadata["code_file"]).read_text(),
        isPrivate=metadata["is_private"],
        enableGpu=metadata.get("enable_gpu", False),
        competitionDataSources=metadata["competition_sources"],
    )
    if answer.get("error"):
        print("Kernel push error: " + answer["error"])
    else:
        print(f"Kernel version {answer['versionNumber']} successfully pushed.  Please check")


parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("words", nargs="+")
for flag in ("no-warn", "content", "unzip", "quiet", "json", "show"):
    parser.add_argument(f"--{flag}", action="store_true")
for option in ("format", "path", "page-size", "file", "message", "kernel", "version"):
    parser.add_argument(f"--{option}")
parser.add_argument("--competition")
given = parser.parse_args()
subject = given.words[-1]
if "KAGGLE_KEY" not in os.environ:
    print("Authentication required to call the Kaggle API.")
    sys.exit(1)

match given.words[:-1]:
    case ["config"]:
        print(f"Configuration values from ~/.kaggle\n- username: {os.environ['KAGGLE_USERNAME']}")
    case ["competitions"] if subject == "pages":
        answer = call("ListCompetitionPages", competitionName=given.competition)
        show(answer["pages"], "No pages found")
    case ["competitions", "download"]:
        zipfile.ZipFile(io.BytesIO(request("GET", "/data.zip", None))).extractall(given.path)
    case ["competitions", "submission-limits"]:
        limits = call("GetSubmissionLimits")
        print(json.dumps({key: value for key, value in limits.items() if value}, indent=2))
    case ["competitions", "leaderboard"]:
        answer = call("GetLeaderboard")
        print(f"Next Page Token = {answer['nextPageToken']}")
        show(answer["submissions"], "No results found")
    case ["competitions", "submissions"]:
        rows = call("ListSubmissions")["submissions"]
        rows = [row | {"status": f"SubmissionStatus.{row['status']}"} for row in rows]
        show(rows, "No submissions found")
    case ["competitions", "submission"]:
        row = call("GetSubmission", ref=int(subject))
        print(f"Status:          {row['status']}\nError:           {row['errorDescription']}")
    case ["competitions", "submit"]:
        submit()
    case ["kernels"]:
        push()
    case ["kernels", "status"]:
        answer = call("GetKernelSessionStatus", kernelSlug=subject.split("/")[1])
        print(f'{subject} has status "KernelWorkerStatus.{answer["status"]}"')
        if answer.get("failureMessage"):
            print(f'Failure message: "{answer["failureMessage"]}"')
    case _:
        parser.error("invalid choice")
