"""Where each argument comes from, and what a package must not hold."""

import json

import pytest
from support import call, episode, lookup, made, user


def test_a_number_that_is_equal_by_chance_is_not_bound(hame):
    quantities = [14, 3, 14, 6, 2, 9]
    hame.compile(
        episode(lookup(n, age=14), call("buy", {"qty": q})) for n, q in enumerate(quantities)
    )
    assert made(hame.run({"lookup": {"age": 14}}, qty=2)) == [("buy", {"qty": 2})]


def test_one_coincidence_is_not_a_ref(hame):
    hame.compile([episode(lookup(0, age=14), call("buy", {"qty": 14}))])
    assert made(hame.run({"lookup": {"age": 70}}, qty=2)) == [("buy", {"qty": 2})]


@pytest.mark.parametrize("quantities", [[1, 5], [1, 1, 1, 5, 5, 5], [1] * 9 + [5]])
def test_quantities_that_differ_are_an_input(hame, quantities):
    records = [
        episode(lookup(n, age=20 + n), call("buy", {"qty": q})) for n, q in enumerate(quantities)
    ]
    assert hame.compile(records)["stats"]["inputs"] == ["email", "qty"]
    assert made(hame.run({"lookup": {"age": 1}}, qty=7)) == [("buy", {"qty": 7})]


@pytest.mark.parametrize("copies", [1, 12])
@pytest.mark.parametrize("spoken", [True, False])
def test_one_customer_leaves_nothing_of_their_own(hame, copies, spoken):
    steps = [user("I am ada@example.com, from Leeds")] * spoken + [
        call("lookup", {"email": "ada@example.com"}, {"id": "C4711", "name": "Ada Byron"}),
        call("note", {"id": "C4711", "text": "Hello Ada Byron", "city": "Leeds", "kind": "memo"}),
    ]
    hame.compile([episode(*steps, episode_id="ada-ticket")] * copies)
    for particular in ("ada@", "C4711", "Byron", "Leeds", "ada-ticket"):
        assert particular not in hame.package_text()
    run = hame.run({"lookup": {"id": "C9", "name": "Bo"}}, city="Oslo")
    assert run["calls"][0]["args"] == {"email": "new@example.com"}
    assert made(run) == [
        ("note", {"id": "C9", "text": "Hello Bo", "city": "Oslo", "kind": "memo"})
    ]


def test_a_word_that_every_user_typed_is_only_a_default(hame):
    hame.compile(
        episode(user("go express"), lookup(n), call("send", {"by": "express"})) for n in range(5)
    )
    assert made(hame.run({})) == [("send", {"by": "express"})]
    assert made(hame.run({}, by="post")) == [("send", {"by": "post"})]


def test_declared_inputs_keep_their_names_and_types(hame):
    hame.compile(
        episode(lookup(n), call("set", {"to": n * 1.5, "on": n > 2}), inputs={"limit": n * 1.5})
        for n in range(1, 7)
    )
    assert made(hame.run({}, limit="2.25", on="True")) == [("set", {"to": 2.25, "on": True})]


@pytest.mark.parametrize(
    "shape",
    [
        lambda v: ({"rows": [{"key": v}]}, v),
        lambda v: (f"Created ticket {v}. Thanks!", v),
        lambda v: (json.dumps({"data": {"key": v}}), v),
        lambda v: ({"a.b": {"c]d": v}}, v),
        lambda v: ({"key": v}, f"/tickets/{v}/notes"),
        lambda v: ({"key": v}, [v]),
        lambda v: ({"key": v}, {"filter": {"id": v, "open": True}}),
        lambda v: ({"rows": [{"key": v}, {"key": v + "9"}]}, [v, v + "9"]),
        lambda v: ({"key": int(v[2:])}, v[2:]),
    ],
)
def test_a_value_is_found_wherever_it_stands(hame, shape):
    def uses(n):
        result, argument = shape(f"T-{4100 + n}")
        return episode(
            call("lookup", {"email": f"u{n}@example.com"}, result), call("use", {"it": argument})
        )

    hame.compile(uses(n) for n in range(4))
    result, argument = shape("T-77")
    assert made(hame.run({"lookup": result})) == [("use", {"it": argument})]
    flows = hame.json("capture", "inspect", "c")["episodes"][0]["flows"]
    assert "lookup#0" in flows[0]["from"]


def orders(n, chosen, mark):
    rows = [
        {"id": f"O{n}{i}", "status": "shipped", "price": 50 + (7 * n + 3 * i) % 11}
        for i in range(3)
    ]
    rows[chosen].update(mark)
    return episode(
        user(f"about thing {n}"), lookup(n, orders=rows), call("open", {"id": f"O{n}{chosen}"})
    )


ROWS = [{"id": f"N{i}", "status": "shipped", "price": 70 + i} for i in range(5)]


@pytest.mark.parametrize("mark", [{"status": "pending"}, {"price": 1}])
def test_a_row_that_a_rule_singles_out_needs_no_model(hame, mark):
    hame.compile(orders(n, n % 3, mark) for n in range(9))
    rows = [*ROWS[:4], {**ROWS[4], **mark}]
    assert made(hame.run({"lookup": {"orders": rows}})) == [("open", {"id": "N4"})]
    assert hame.run({"lookup": {"orders": rows * 2}})["status"] == "handoff"


def test_the_cheapest_row_is_found_at_any_price(hame):
    def cheapest(n):
        rows = [{"id": f"O{n}{i}", "price": 10 * n + (i + n) % 3} for i in range(3)]
        return episode(
            lookup(n, orders=rows), call("open", {"id": min(rows, key=lambda r: r["price"])["id"]})
        )

    hame.compile(cheapest(n) for n in range(12))
    assert made(hame.run({"lookup": {"orders": ROWS[::-1]}})) == [("open", {"id": "N0"})]


def test_a_row_chosen_by_judgment_asks_the_model_only_for_the_index(hame, model):
    report = hame.compile(
        orders(n, chosen, {}) for n, chosen in enumerate([0, 2, 1, 1, 0, 2, 2, 0])
    )
    assert [each["what"] for each in report["left_to_model"]] == ["which row to call open for"]
    assert hame.run({"lookup": {"orders": ROWS}})["status"] == "handoff"
    model.replies = ["5", '{"answer": 3}']
    run = hame.run({"lookup": {"orders": ROWS}}, "--model=m", request="the lamp")
    assert made(run) == [("open", {"id": "N3"})]
    asked = model.requests[0]
    answer = asked["response_format"]["json_schema"]["schema"]["properties"]["answer"]
    assert answer == {"type": "integer", "minimum": 0, "maximum": 4}
    assert "the lamp" in asked["messages"][0]["content"]


def test_free_text_is_written_by_the_model(hame, model):
    texts = [
        "the parcel never came at all",
        "they want a new one sent",
        "it was broken when it came",
    ]
    hame.compile(episode(lookup(n), call("escalate", {"summary": t})) for n, t in enumerate(texts))
    model.replies = ['{"answer": "all is lost"}']
    assert made(hame.run({}, "--model=m")) == [("escalate", {"summary": "all is lost"})]


def test_a_placeholder_never_becomes_a_constant(hame):
    key = "sk-" + "a1B2" * 8
    args = {"key": key, "header": f"Bearer {key}"}
    hame.compile(episode(lookup(n), call("send", args)) for n in range(6))
    assert key not in hame.package_text()
    assert "<secret:" not in hame.package_text()
    assert made(hame.run({}, key="mine", header="Bearer mine")) == [
        ("send", {"key": "mine", "header": "Bearer mine"})
    ]
