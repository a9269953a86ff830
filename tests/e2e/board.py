"""A contest's site. A submission's score is its last word, and one that is no number fails."""

import io
import json
import re
import threading
import zipfile
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import ROOT

RULES = "1. No outside data.\r\n\r\n2. Five entries a day —  no more. {{quota}}\n"


class Refusal(Exception):
    pass


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        name = self.path.split("/")[-1]
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        site = self.server
        if name == "DownloadDataFiles":
            return self.send(302, b"", Location=f"{site.url}/data.zip")
        try:
            if name in site.broken:
                raise Refusal(400)
            answer = getattr(site, re.sub("(?<=.)(?=[A-Z])", "_", name).lower())(asked)
        except Refusal as refusal:
            return self.send(refusal.args[0], b"")
        if name not in site.unanswered:
            self.send(200, json.dumps(answer).encode(), **{"Content-Type": "application/json"})

    def do_PUT(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.uploads[self.path.split("/")[-1]] = data.decode()
        self.send(200, b"")

    def do_GET(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as packed:
            packed.writestr("train.csv", "x,y\n1,2\n")
        self.send(200, archive.getvalue(), **{"Last-Modified": "Fri, 01 Jan 2027 00:00:00 GMT"})

    def send(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """It keeps no quota of its own, so that every ticket spent shows."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {"Description": "Predict y.", "rules": RULES}
        self.standings = ["0.9", "0.7"]
        self.uploads, self.kernels, self.entries = {}, {}, []
        self.broken, self.unanswered = set(), set()
        self.is_scoring = True
        self.on_entry = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def enter(self, text, description="", date=None):
        date = date or datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S")
        entry = {"ref": 5000 + len(self.entries), "date": date, "description": description}
        self.entries.append(entry | {"text": text})
        self.on_entry()
        return {"ref": entry["ref"], "message": "Successfully submitted"}

    def row(self, entry):
        score = entry["text"].split()[-1]
        if not self.is_scoring:
            return entry | {"status": "PENDING", "publicScore": ""}
        if not re.fullmatch(r"[\d.]+", score):
            return entry | {
                "status": "ERROR",
                "publicScore": "",
                "errorDescription": "No id column",
            }
        return entry | {"status": "COMPLETE", "publicScore": score, "privateScore": "0.31337"}

    def list_competition_pages(self, asked):
        if asked["competitionName"] != "tea-sales":
            raise Refusal(404)
        return {"pages": [{"name": name, "content": text} for name, text in self.pages.items()]}

    def get_submission_limits(self, _):
        return {"numToday": len(self.entries), "numAllowedNow": 5 - len(self.entries)}

    def get_leaderboard(self, _):
        rows = [{"teamName": "[t]", "score": score} for score in self.standings]
        return {"submissions": rows, "nextPageToken": "more"}

    def list_submissions(self, _):
        return {"submissions": [self.row(entry) for entry in reversed(self.entries)]}

    def get_submission(self, asked):
        return self.row(self.entries[asked["ref"] - 5000])

    def start_submission_upload(self, _):
        token = f"t{len(self.uploads)}"
        return {"token": token, "createUrl": f"{self.url}/upload/{token}"}

    def create_submission(self, asked):
        return self.enter(self.uploads[asked["blobFileTokens"]], asked["submissionDescription"])

    def save_kernel(self, asked):
        if "too long" in asked["text"]:
            return {"error": "The source is too long"}
        self.kernels[asked["slug"].split("/")[1]] = asked | {"asked": 0}
        return {"versionNumber": 1, "url": self.url}

    def get_kernel_session_status(self, asked):
        kernel = self.kernels[asked["kernelSlug"]]
        kernel["asked"] += 1
        if "raise" in kernel["text"]:
            return {"status": "ERROR", "failureMessage": "Exception in cell 1"}
        return {"status": "RUNNING" if kernel["asked"] == 1 else "COMPLETE"}

    def create_code_submission(self, asked):
        assert (asked["fileName"], asked["kernelVersion"]) == ("submission.csv", 1)
        kernel = self.kernels[asked["kernelSlug"]]
        return self.enter(kernel["text"], asked["submissionDescription"])


def log_in(hame):
    hame.env |= {"KAGGLE_USERNAME": "noor", "KAGGLE_KEY": "dummy-7f3a9c21"}


def site_with_stand_in(hame):
    site = Site()
    program = f'#!/bin/sh\nexec python3 -IS {ROOT}/tests/data/kaggle_stand_in.py "$@"\n'
    hame.write("bin/kaggle", program).chmod(0o755)
    hame.env["STAND_IN_PORT"] = str(site.server_port)
    log_in(hame)
    return site
