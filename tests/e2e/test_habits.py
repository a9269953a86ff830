"""What the compiler learns as habits, as the proxy shows it on conversations that are new."""

import json
import random
import re
import shlex

import pytest
from clinic import FIRST, LAST, READS, Proxy, as_chat, conversation, until
from support import call, entries_of, episode, user


def play(proxy, steps):
    """Lets the proxy go first at each step. Returns the model's calls, and the wasted ones."""
    said, left, by_model, wasted = [], list(steps), [], []
    while left:
        own = proxy.own_calls(said) if said else []
        for tool, args in own:
            step = next((s for s in left if (s.get("tool"), s.get("args")) == (tool, args)), None)
            said.append(step or call(tool, args, "Error: no"))
            (left.remove if step else wasted.append)(step or tool)
        if not own:
            said.append(left.pop(0))
            by_model += [said[-1]["tool"]] if "tool" in said[-1] else []
    return by_model, wasted


@pytest.mark.parametrize("kind", ["all", "one", "scan", "drug"])
def test_every_read_is_made_and_no_other(proxy, kind):
    played = [play(proxy, conversation(seed, kind)["steps"]) for seed in range(1000, 1030)]
    assert played == [(["book"], [])] * 30


def test_a_whole_list_is_read_at_once_however_long(proxy):
    steps = until(conversation(1000, "all")["steps"], "open_file")
    visits = [f"V-{n}" for n in range(10_000, 10_040)]
    file = call("open_file", {"id": steps[-1]["result"]}, {"visits": visits, "owed": 0})
    assert len(proxy.own_calls([*steps, file])) >= 10
    assert len(proxy.own_calls([*steps, file], parallel_tool_calls=False)) == 1
    reads = [call("open_visit", {"id": visit}, {"doctor": "Dr Who"}) for visit in visits]
    assert play(proxy, [*steps, file, *reads]) == ([], [])


def test_an_id_causes_no_read_before_its_owner_is_known_or_if_it_is_anothers(proxy):
    steps = conversation(1001, "one")["steps"]
    assert proxy.own_calls(steps[:1]) == []
    unknown = {**until(steps, "open_file")[-1], "result": "Error: no such patient"}
    assert proxy.own_calls([*steps[:3], unknown]) == []
    foreign = [user("I have a question about V-99999."), *until(steps, "open_visit")[1:]]
    assert "V-99999" not in json.dumps(
        [proxy.own_calls(foreign[:n]) for n in range(1, len(foreign) + 1)]
    )
    assert proxy.own_calls([*steps, user("Now use eve1@example.org, thanks.")]) == []


def test_a_call_is_repeated_only_after_a_write(hame):
    def checked(n):
        steps = [user("Fix it."), call("look_state", {}, "bad"), call("fix", {}, "ok")]
        return episode(*steps, call("look_state", {}, "good"), task=n)

    hame.compile(map(checked, range(20)), "--read-only", READS)
    proxy = Proxy(hame, hame.package)
    steps = checked(0)["steps"]
    made = [proxy.own_calls(steps[:n], tools=["look_state", "fix"]) for n in range(1, 5)]
    proxy.stop()
    assert made == [[("look_state", {})], [], [("look_state", {})], []]


def habits_of(hame, chance, size=1, same_in_a_task=False):
    """`open_more` follows by chance. The words of each task are its own, and mean nothing."""
    dice = random.Random(1)
    records = []
    for task in range(60):
        words = " ".join(dice.sample([word.lower() for word in FIRST + LAST], 8))
        draws = [dice.random() < chance for _ in range(4)]
        for follows in draws[:1] * 4 if same_in_a_task else draws:
            steps = [user(words), call("look_up", {}, {"id": f"K{1000 + task}"})]
            steps += [call("open_more", {"id": f"K{1000 + task}"}, "x " * size)] * follows
            talk = [{"role": "assistant", "text": "So."}, user("And?")] * 3
            records.append(
                episode(*steps, call("save", {}, "ok"), *talk, task=task, episode_id=len(records))
            )
    hame.compile(records, "--read-only", READS, "--no-estimate")
    return [habit["tool"] for habit in hame.json("package", "inspect", hame.package)["habits"]]


@pytest.mark.parametrize(
    ("options", "is_on"),
    [
        ({"chance": 0.75}, True),
        ({"chance": 0.75, "size": 20_000}, False),
        ({"chance": 1, "size": 4_000}, True),
        ({"chance": 0.25}, False),
        ({"chance": 0.25, "same_in_a_task": True}, False),
    ],
)
def test_a_habit_that_does_not_pay_or_carry_over_stays_off(hame, options, is_on):
    assert ("open_more" in habits_of(hame, **options)) == is_on


def test_a_value_is_found_in_a_results_text_and_as_a_number(hame):
    def ticket(n):
        opened = call("file", {}, f"Filed at 10:{n % 60:02} as ticket #{7000 + 13 * n} for you.")
        return episode(
            user("Help."), opened, call("open_ticket", {"n": 7000 + 13 * n}, "ok"), task=n
        )

    hame.compile(map(ticket, range(30)), "--read-only", READS)
    proxy = Proxy(hame, hame.package)
    made = proxy.own_calls(ticket(77)["steps"][:2], tools=["open_ticket"])
    proxy.stop()
    assert made == [("open_ticket", {"n": 8001})]


def test_habits_hold_no_customers_data_and_come_out_the_same(hame, clinic_package):
    text = entries_of(clinic_package)["habits.json"].decode()
    assert not re.search(r"P\d{6}|V-\d|D\d{4}|@|example", text)
    hame.compile(map(conversation, range(200)), "--read-only", READS)
    assert hame.package.read_bytes() == clinic_package.read_bytes()


def test_a_package_cannot_make_a_write_a_habit(hame):
    habits = {"format": "hame.habits.v1", "read_only": [], "habits": [{"tool": "book"}]}
    hame.pack({"type": "handoff", "reason": "none"}, others={"habits.json": json.dumps(habits)})
    for verb in (["verify"], ["proxy", "--upstream", "http://127.0.0.1:1/v1"]):
        assert "book, which is not read-only" in hame.refusal("package", *verb, hame.package)


def test_raw_logs_reach_a_measured_saving_by_the_hints_alone(hame):
    for seed in range(60):
        steps = [
            {**s, "id": f"call_{seed:09}{i:09}"} for i, s in enumerate(conversation(seed)["steps"])
        ]
        messages = json.loads(
            json.dumps(as_chat(steps)).replace('"open_', '"get_').replace('"look_', '"find_')
        )
        turns = [i for i, message in enumerate(messages) if message["role"] == "assistant"]
        log = [
            {
                "request": {"model": "m", "messages": messages[:i]},
                "response": {"choices": [{"message": messages[i]}]},
            }
            for i in turns
        ]
        hame.log(log, f"logs/{seed}.jsonl")
    hame("capture", "import", "logs", "--capture", "raw")
    hints = re.findall(r"^  hame (.*)", hame("compile", "raw").stdout, re.M)
    assert "book" not in hints[1]
    printed = [hame(*shlex.split(hint)).stdout for hint in hints][-1]
    assert float(re.search(r"model turns saved +([\d.]+)%", printed)[1]) > 35
    assert "hame package proxy raw.jdsl" in printed
