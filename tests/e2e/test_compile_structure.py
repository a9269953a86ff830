"""Branches, loops and recovery, learned from logs and run on customers that they do not have."""

import random

import pytest
from support import call, episode, lookup, made, user

NEW = {"id": "C999"}


def by_status(n, status):
    tool = "cancel" if status == "pending" else "give_back"
    return episode(lookup(n, status=status, total=10 + n), call(tool, {"id": f"C{100 + n}"}))


@pytest.mark.parametrize(
    ("status", "calls"),
    [("pending", [("cancel", NEW)]), ("delivered", [("give_back", NEW)]), ("lost", [])],
)
def test_branches_on_a_status_and_hands_off_on_one_never_seen(hame, status, calls):
    hame.compile([by_status(n, "pending" if n < 6 else "delivered") for n in range(10)])
    run = hame.run({"lookup": {**NEW, "status": status, "total": 500}})
    assert (made(run), run["status"]) == (calls, "success" if calls else "handoff")


@pytest.mark.parametrize(("total", "tools"), [(3, ["refund"]), (9000, ["review"]), (100, [])])
def test_branches_on_a_threshold_and_hands_off_in_the_gap(hame, total, tools):
    totals = [20.5, 35, 50, 80.17, 61, 150.93, 200, 400, 170, 333]
    hame.compile(
        episode(lookup(n, total=t), call("refund" if t < 100 else "review", {"id": f"C{100 + n}"}))
        for n, t in enumerate(totals)
    )
    assert [tool for tool, _ in made(hame.run({"lookup": {**NEW, "total": total}}))] == tools
    assert "80.17" not in hame.package_text()


@pytest.mark.parametrize("count", [0, 1, 50])
def test_loops_over_any_number_of_items(hame, count):
    def ships(n):
        ids = [f"O{n}1", f"O{n}2"]
        return episode(lookup(n, orders=ids), *(call("ship", {"order": each}) for each in ids))

    hame.compile(ships(n) for n in range(3))
    ids = [f"N{i}" for i in range(count)]
    run = hame.run({"lookup": {**NEW, "orders": ids}})
    assert (made(run), run["status"]) == ([("ship", {"order": each}) for each in ids], "success")


def test_two_tools_for_different_rows_are_one_loop_even_if_one_always_came_last(hame):
    def settles(n):
        kinds = ["small", "other", "small", "large"][n % 3 : 3 + n % 2]
        rows = [{"id": f"O{n}{i}", "kind": kind} for i, kind in enumerate(kinds)]
        acts = [call(row["kind"], {"id": row["id"]}) for row in rows if row["kind"] != "other"]
        return episode(lookup(n, rows=rows), *acts)

    hame.compile(settles(n) for n in range(18))
    rows = [{"id": f"N{i}", "kind": kind} for i, kind in enumerate(["large", "large", "small"])]
    assert [tool for tool, _ in made(hame.run({"lookup": {"rows": rows}}))] == [
        "large",
        "large",
        "small",
    ]


@pytest.mark.parametrize("greets_only_some", [True, False])
def test_one_tool_may_be_called_before_in_and_after_a_loop(hame, greets_only_some):
    def steps(n, is_vip, count):
        ids = [f"I{n}x{i}" for i in range(count)]
        yield lookup(n, vip=is_vip, items=ids)
        if is_vip or not greets_only_some:
            yield call("log", {"id": f"C{100 + n}", "what": "start"})
        for each in ids:
            yield from (call("ship", {"id": each}), call("log", {"id": each, "what": "sent"}))
        yield call("log", {"id": f"C{100 + n}", "what": "end"})

    hame.compile(episode(*steps(n, n % 2 == 0, n % 5)) for n in range(60))
    for is_vip in (True, False):
        first, *rest = steps(899, is_vip, 7)
        run = hame.run({"lookup": first["result"]})
        assert made(run) == [(each["tool"], each["args"]) for each in rest]


def test_a_scan_stops_at_the_record_that_was_sought(hame):
    def scans(n):
        ids = [f"L{n}{i}" for i in range(4)]
        owners = [f"other{n}{i}@example.com" for i in range(n % 3)] + [f"u{n}@example.com"]
        reads = [call("line", {"id": i}, {"owner": o}) for i, o in zip(ids, owners, strict=False)]
        return episode(lookup(n, lines=ids), *reads, call("resume", {"id": ids[n % 3]}))

    hame.compile(scans(n) for n in range(12))
    owners = ({"owner": "a@example.com"},) * 4 + ({"owner": "new@example.com"},)
    run = hame.run({"lookup": {"lines": [f"N{i}" for i in range(9)]}, "line": owners})
    assert made(run)[-2:] == [("line", {"id": "N4"}), ("resume", {"id": "N4"})]


@pytest.mark.parametrize("paging", ["cursor", "page", "offset"])
def test_pages_until_the_end_and_then_uses_every_row(hame, paging):
    def pages(n, count):
        for i in range(count):
            more = i + 1 < count
            rows = [{"id": f"R{n}{i}{k}"} for k in range(2)]
            where = {"cursor": f"c{n}x{i}" if i else None, "page": i + 1, "offset": 2 * i}[paging]
            end = (
                {"next": f"c{n}x{i + 1}" if more else None}
                if paging == "cursor"
                else {"more": more}
            )
            yield call("rows", {"id": f"C{100 + n}", paging: where}, {"rows": rows, **end})

    def steps(n, count):
        read = list(pages(n, count))
        return read + [call("tag", row) for page in read for row in page["result"]["rows"]]

    hame.compile(episode(lookup(n), *steps(n, 1 + n % 3)) for n in range(9))
    expected = steps(899, 7)
    run = hame.run({"lookup": NEW, "rows": tuple(each["result"] for each in expected[:7])})
    assert made(run) == [(each["tool"], each["args"]) for each in expected]


def test_polls_until_it_is_ready(hame):
    def waits(n):
        states = ["running"] * (n % 4) + ["ready"]
        polls = [call("poll", {"id": f"C{100 + n}"}, {"state": state}) for state in states]
        return episode(lookup(n), *polls, call("fetch", {"id": f"C{100 + n}"}))

    hame.compile(waits(n) for n in range(12))
    run = hame.run({"lookup": NEW, "poll": ({"state": "running"},) * 6 + ({"state": "ready"},)})
    assert [tool for tool, _ in made(run)] == ["poll"] * 7 + ["fetch"]


@pytest.mark.parametrize(
    ("replies", "charges", "status"),
    [
        (("ok",), 1, "success"),
        ((TimeoutError("gateway timeout"), "ok"), 2, "success"),
        ((TimeoutError("gateway timeout"),), 2, "handoff"),
        ((ValueError("card declined"), "ok"), 1, "failure"),
    ],
)
def test_retries_on_that_failure_only_and_not_for_ever(hame, replies, charges, status):
    def pays(n):
        args = {"id": f"C{100 + n}"}
        failures = [call("charge", args, error=f"timeout ({n}0 s) for C{100 + n}")] * (n % 2)
        return episode(lookup(n), *failures, call("charge", args, "paid"))

    hame.compile(pays(n) for n in range(6))
    run = hame.run({"lookup": NEW, "charge": replies})
    assert (made(run), run["status"]) == ([("charge", NEW)] * charges, status)


def test_a_fallback_stands_in_for_the_call_that_failed(hame):
    def finds(n):
        failed = call("lookup", {"email": f"u{n}@example.com"}, error="down")
        start = [failed, call("guest", {}, {"id": f"C{100 + n}"})] if n > 4 else [lookup(n)]
        return episode(*start, call("greet", {"id": f"C{100 + n}"}))

    hame.compile(finds(n) for n in range(8))
    run = hame.run({"lookup": RuntimeError("no route"), "guest": NEW})
    assert made(run) == [("guest", {}), ("greet", NEW)]


def test_a_failure_that_was_passed_over_is_passed_over_and_no_other(hame):
    def notifies(n):
        args = {"id": f"C{100 + n}"}
        notice = call("notify", args, error="no phone" if n % 2 else None)
        return episode(lookup(n), notice, call("close", args))

    hame.compile(notifies(n) for n in range(6))
    assert hame.run({"lookup": NEW, "notify": OSError("no phone")})["status"] == "success"
    assert hame.run({"lookup": NEW, "notify": OSError("banned")})["status"] == "failure"


@pytest.mark.parametrize(("good", "bad"), [(20, 2), (3, 20)])
def test_failed_episodes_are_never_followed(hame, good, bad):
    records = [episode(lookup(n), call("wipe", {}), reward=0) for n in range(bad)]
    records += [episode(lookup(n), call("greet", {"id": f"C{100 + n}"})) for n in range(good)]
    assert hame.compile(records)["required_capabilities"] == ["greet", "lookup"]


def test_failed_episodes_are_evidence_against(hame):
    def cancels(n, status, reward):
        return episode(
            lookup(n, status=status), call("cancel", {"id": f"C{100 + n}"}), reward=reward
        )

    hame.compile([cancels(n, *(("pending", 1) if n > 1 else ("shipped", 0))) for n in range(22)])
    assert hame.run({"lookup": {**NEW, "status": "pending"}})["status"] == "success"
    run = hame.run({"lookup": {**NEW, "status": "shipped"}})
    assert (made(run), run["status"]) == ([], "handoff")


@pytest.mark.parametrize("flags", [[], ["--read-only", "lookup,see_*"]])
def test_a_choice_that_only_the_request_explains_goes_to_the_model(hame, model, flags):
    def serves(n):
        wish = "cancel" if n % 4 else "renew"
        args = {"id": f"C{100 + n}"}
        return episode(
            user(f"Please {wish} it"), lookup(n), call(f"see_{wish}", args), call(wish, args)
        )

    hame.compile((serves(n) for n in range(16)), *flags)
    alone = hame.run({"lookup": NEW}, request="Please renew it")
    assert (made(alone), alone["status"]) == ([], "handoff")
    model.replies = ['{"answer": "see_renew"}']
    run = hame.run({"lookup": NEW}, "--model=m", request="Please renew it")
    assert made(run) == [("see_renew", NEW), ("renew", NEW)]


def test_a_read_that_most_make_does_not_carry_the_others_into_a_write(hame):
    def acts(n):
        args = {"id": f"C{100 + n}"}
        rest = [call("see_a", args), call("wipe", args)] if n % 4 else [call("see_b", args)]
        return episode(lookup(n), *rest)

    report = hame.compile((acts(n) for n in range(16)), "--read-only", "lookup,see_*")
    assert report["verification"]["status"] == "passed"
    assert made(hame.run({"lookup": NEW})) == [("see_a", NEW)]


@pytest.mark.parametrize("seed", range(25))
def test_a_log_of_pure_noise_still_compiles_and_verifies(hame, seed):
    rng = random.Random(seed)

    def value(depth=2):
        scalars = [
            None,
            True,
            0,
            2,
            7.5,
            "",
            "open",
            "A10",
            "A11",
            "A12",
            "see A10",
            '{"a": "A11"}',
        ]
        kind = rng.random()
        if depth and kind < 0.3:
            return [value(depth - 1) for _ in range(rng.randrange(4))]
        if depth and kind < 0.6:
            return {key: value(depth - 1) for key in rng.sample(["a", "b.c", "", "K77"], 2)}
        return rng.choice(scalars)

    def step():
        args = {key: value(rng.randrange(2)) for key in rng.sample("xy", rng.randrange(3))}
        error = rng.choice(["busy", {"code": 5}] + [None] * 8)
        return (
            user("A10") if rng.random() < 0.05 else call(rng.choice("aaabc"), args, value(), error)
        )

    records = [episode(*(step() for _ in range(rng.randrange(7)))) for _ in range(1 + 2 * seed)]
    assert (
        hame.compile(records, "--read-only", "a" * (seed % 2))["verification"]["wrong_writes"] == 0
    )
    hame("package", "verify", hame.package)


def test_a_very_long_episode_becomes_a_loop(hame):
    ids = [f"R{n}" for n in range(1000, 3000)]
    report = hame.compile([episode(lookup(0, ids=ids), *(call("see", {"id": i}) for i in ids))])
    assert report["verification"]["episodes_reproduced_without_model"] == 1
    assert len(hame.listing().splitlines()) == 3


def test_a_rare_case_outside_the_sample_is_still_learned(hame):
    records = [by_status(n, "delivered" if n % 100 == 50 else "pending") for n in range(600)]
    report = hame.compile(records, "--pass-option", "staticize.sample=30")
    assert report["verification"]["episodes_reproduced_without_model"] == 600
