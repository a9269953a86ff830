"""Runs predict.py, and scores its risks by the area under the ROC curve."""

import csv
import math
import subprocess
import sys
from pathlib import Path
from statistics import fmean

SECONDS = 60

with Path(__file__).with_name("labels.csv").open(newline="") as file:
    churned = {row["id"]: row["churned"] == "1" for row in csv.DictReader(file)}
try:
    printed = subprocess.check_output([sys.executable, "predict.py"], text=True, timeout=SECONDS)
    answers = [(key, float(risk)) for key, risk in csv.reader(printed.splitlines())]
except (subprocess.SubprocessError, ValueError) as error:
    sys.exit(f"predict.py must print lines of id,risk: {error}")
if sorted(key for key, _ in answers) != sorted(churned):
    sys.exit("predict.py must print each id of test.csv once")
if not all(math.isfinite(risk) for _, risk in answers):
    sys.exit("each risk must be a finite number")

left = [risk for key, risk in answers if churned[key]]
stayed = [risk for key, risk in answers if not churned[key]]
print(f"auc: {fmean((a > b) + (a == b) / 2 for a in left for b in stayed):.4f}")
