"""vis.py INPUT OUTPUT: prints the score."""

import sys
from pathlib import Path

crates, trucks, *weights = map(int, Path(sys.argv[1]).read_text().split())
answer = Path(sys.argv[2]).read_text().split()
loads = {str(truck): 0 for truck in range(trucks)}
if len(answer) != crates or not set(answer) <= set(loads):
    print(f"expected {crates} numbers below {trucks}\nScore = 0")
else:
    for truck, weight in zip(answer, weights, strict=True):
        loads[truck] += weight
    print(f"Score = {1 + max(loads.values()) - min(loads.values())}")
