"""gen.py SEEDS: writes in/0000.txt for the first seed, and so on."""

import random
import sys
from pathlib import Path

Path("in").mkdir(exist_ok=True)
for index, seed in enumerate(Path(sys.argv[1]).read_text().split()):
    draw = random.Random(int(seed))
    crates, trucks = draw.randint(40, 80), draw.randint(4, 8)
    weights = " ".join(str(draw.randint(1, 100_000)) for _ in range(crates))
    Path(f"in/{index:04}.txt").write_text(f"{crates} {trucks}\n{weights}\n")
