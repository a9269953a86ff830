"""Makes up the task's customers, the same ones each time, and writes them beside this file."""

import csv
import math
import random
from pathlib import Path

HOUSEHOLDS, HELD_BACK = 600, 200
INPUTS = ["id", "household", "tenure", "fee", "complaints", "idle_days"]


def write(name: str, columns: list[str], rows: list[dict[str, int]]) -> None:
    path = Path(__file__).parent / name
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


generator = random.Random(1)
customers: list[dict[str, int]] = []
for household in range(HOUSEHOLDS):
    mood = generator.gauss(0, 0.7)  # a household tends to leave together
    for _ in range(generator.randint(1, 3)):
        tenure, fee = generator.randint(1, 72), generator.randint(15, 95)
        complaints, idle_days = int(generator.expovariate(0.8)), generator.randint(0, 30)
        risk = mood - 2.6 - tenure / 45 + fee / 90 + 0.7 * complaints + idle_days / 11
        inputs = [len(customers), household, tenure, fee, complaints, idle_days]
        churned = int(generator.random() < 1 / (1 + math.exp(-risk)))
        customers.append(dict(zip(INPUTS, inputs, strict=True), churned=churned))

held_back = [row for row in customers if row["household"] < HELD_BACK]
write("data/train.csv", [*INPUTS, "churned"], customers[len(held_back) :])
write("data/test.csv", INPUTS, held_back)
write("evaluation/labels.csv", [*INPUTS, "churned"], held_back)
