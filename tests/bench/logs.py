"""Makes the logs that the benchmarks read."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
WORDS = ["please", "order", "return", "size", "blue", "refund", "card", "thanks", "today", "help"]


def prose(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(WORDS, k=words))


def order(rng: random.Random, order_id: str, user: str) -> Json:
    items = [
        {
            "name": rng.choice(WORDS),
            "product_id": str(rng.randrange(10**9, 10**10)),
            "item_id": str(rng.randrange(10**9, 10**10)),
            "price": round(rng.uniform(5, 900), 2),
            "options": {"color": rng.choice(WORDS), "size": rng.choice("SML")},
        }
        for _ in range(rng.randint(3, 8))
    ]
    return {
        "order_id": order_id,
        "user_id": user,
        "address": {
            "street": f"{rng.randrange(999)} Elm Street",
            "zip": str(rng.randrange(99999)),
        },
        "items": items,
        "status": rng.choice(["pending", "delivered", "processed"]),
    }


def shop_episode(rng: random.Random, number: int) -> Json:
    """A support conversation in which no id repeats, and the agent now and then strays."""
    email, user = f"user{number}@example.com", f"user_{number}"
    orders = [order(rng, f"#W{number}{i}", user) for i in range(rng.randint(1, 6))]
    steps: list[Json] = [
        {"role": "user", "text": f"I am {email}. {prose(rng, 50)}"},
        {"tool": "find_user", "args": {"email": email}, "result": user},
        {
            "tool": "get_user",
            "args": {"user_id": user},
            "result": {"user_id": user, "orders": [each["order_id"] for each in orders]},
        },
    ]
    read = orders if rng.random() < 0.8 else rng.sample(orders, 1)
    steps += [{"tool": "get_order", "args": {"id": o["order_id"]}, "result": o} for o in read]
    for _ in range(3):
        steps.append({"role": "assistant", "text": prose(rng, 130)})
        steps.append({"role": "user", "text": prose(rng, 40)})
    chosen = rng.choice(read)
    tool = "cancel_order" if chosen["status"] == "pending" else "return_order"
    steps.append({"tool": tool, "args": {"id": chosen["order_id"]}, "result": chosen})
    reward = float(rng.random() < 0.8)
    return {"episode_id": f"e{number}", "steps": steps, "outcome": {"reward": reward}}


def shop_lines(count: int) -> Iterator[str]:
    rng = random.Random(1)
    return (json.dumps(shop_episode(rng, number)) for number in range(count))


def disguised_lines(traces: Path, count: int) -> Iterator[str]:
    """Real episodes over and over, each copy with long numbers and ids of its own."""
    lines = traces.read_text(encoding="utf-8").splitlines()
    for number in range(count):
        copy = number // len(lines)
        line = re.sub(r'(?<=[A-Z_"])(\d{4,})', rf"\g<1>{copy}", lines[number % len(lines)])
        yield re.sub(r'("episode_id": ?")', rf"\g<1>{copy}/", line, count=1)


def long_episode(shape: str, count: int) -> str:
    """One episode: a loop over a list, a chain of pages, or steps that are all different."""
    ids = [f"R{100000 + i}" for i in range(count + 1)]
    steps: list[Json] = [{"tool": "start", "args": {"key": "K123"}, "result": {"ids": ids[:-1]}}]
    if shape != "loop":
        steps[0]["result"] = {"next": ids[0]}
    for i in range(count):
        tool = f"step_{i}" if shape == "line" else "visit"
        following = ids[i + 1] if shape != "loop" and i + 1 < count else None
        steps.append({"tool": tool, "args": {"id": ids[i]}, "result": {"n": i, "next": following}})
    return json.dumps({"episode_id": shape, "steps": steps, "outcome": {"reward": 1}})
