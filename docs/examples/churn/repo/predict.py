"""Prints each held-back customer's id and risk: a vote of the most similar known customers."""

import csv
import heapq
import math
from statistics import fmean, pstdev

FEATURES = ["tenure", "fee"]
NEIGHBOURS = 40

Row = dict[str, str]


def read(path: str) -> list[Row]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def place(row: Row, scales: dict[str, float]) -> list[float]:
    return [float(row[name]) / scale for name, scale in scales.items()]


train = read("kapso_datasets/train.csv")
scales = {name: pstdev(float(row[name]) for row in train) for name in FEATURES}
known = [(place(row, scales), int(row["churned"])) for row in train]

for customer in read("kapso_datasets/test.csv"):
    here = place(customer, scales)
    nearest = heapq.nsmallest(NEIGHBOURS, ((math.dist(here, at), left) for at, left in known))
    risk = fmean([left for _, left in nearest], [1 / (far + 0.01) for far, _ in nearest])
    print(f"{customer['id']},{risk}")
