"""Builds solve.cpp, and scores it by the mean length of its tours."""

import json
import math
import random
import subprocess
import sys
from pathlib import Path

MAPS, POINTS, SECONDS = 12, 200, 2


def tour_length(seed: int) -> float:
    generator = random.Random(seed)
    points = [(generator.randrange(1000), generator.randrange(1000)) for _ in range(POINTS)]
    given = f"{POINTS}\n" + "".join(f"{x} {y}\n" for x, y in points)
    try:
        printed = subprocess.check_output(["./solve"], input=given, text=True, timeout=SECONDS)
    except subprocess.SubprocessError as error:
        sys.exit(f"map {seed}: {error}")
    tour = [int(word) for word in printed.split()]
    if sorted(tour) != list(range(POINTS)):
        sys.exit(f"map {seed}: the tour must visit each point once")
    return sum(math.dist(points[tour[i - 1]], points[tour[i]]) for i in range(POINTS))


if subprocess.call(["g++", "-O2", "-o", "solve", "solve.cpp"]) != 0:
    sys.exit("solve.cpp does not compile")
cases = {f"map {seed}": tour_length(seed) for seed in range(MAPS)}
score = sum(cases.values()) / MAPS
Path("kapso_evaluation/result.json").write_text(json.dumps({"score": score, "cases": cases}))
print(f"tour_length: {score:.1f}")
