import json

import pytest
from support import call, episode, user

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq8Lw3Rt6Yp1Xn4Vb7Km2Jd5Hs9Gf0Ac3Ue6"
PREFIXES = ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "hf_", "npm_"]
PREFIXES += ["AIza", "xoxb-", "Bearer ", "password=", "export GITHUB_TOKEN=", "api_key: "]
TEXTS = [prefix + BODY for prefix in PREFIXES] + [
    f"eyJ{BODY}.{BODY}.{BODY}",
    f"postgres://ada:{BODY}@db/main",
    f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
    json.dumps({"client_secret": BODY}),
]


@pytest.mark.parametrize("text", [*TEXTS, "AKIA" + BODY.upper()[:16]])
def test_a_key_is_in_no_byte_of_the_store(hame, text):
    steps = [
        user(f"use\n{text} now"),
        call("run", {"cmd": text}, [text]),
        call("run", {}, error=text),
    ]
    hame.load([episode(*steps, meta={"note": text})])
    assert BODY[:16].lower().encode() not in hame.stored_bytes().lower()
    assert hame.export()[0]["steps"][0]["content"].endswith(" now")


@pytest.mark.parametrize("name", ["password", "API-Key", "accessToken", "token", "Authorization"])
def test_a_secret_known_by_its_name_goes_everywhere_in_the_episode_and_keeps_its_lineage(
    hame, name
):
    hame.load(
        [
            episode(
                user("it is hunter2!"),
                call("a", {}, {name: "hunter2"}),
                call("b", {"s": "hunter2"}),
            )
        ]
    )
    assert b"hunter2" not in hame.stored_bytes()
    assert hame.json("capture", "inspect", "c")["episodes"][0]["exact_value_flows"] == 1


def test_ordinary_data_is_left_alone(hame):
    args = {
        "page_token": "abc123",
        "max_tokens": 5,
        "key": "k",
        "id": "task-" + BODY,
        "secret": None,
    }
    record = episode(user("My password: forgotten"), call("a", args), episode_id="e")
    hame.load([record])
    assert hame.export() == [record]


def test_an_export_imports_as_the_same_episodes(hame):
    hame.load(
        [episode(call("a", {"password": BODY, "cmd": f"login password={BODY}"}), episode_id="e")]
    )
    assert hame.load(hame.export())["events"] == 0


def test_the_config_adds_patterns_keys_and_paths(hame):
    hame.write(
        ".config/hame/config.yaml",
        "capture:\n  redact:\n    patterns: ['ssn (\\d+)']\n"
        "    keys: [Pin]\n    paths: ['result.cards[*].number']\n",
    )
    hame.load(
        [
            episode(
                user("ssn 987654321"),
                call("a", {"pin": "zq-4455"}, {"cards": [{"number": 4242424242}]}),
            )
        ]
    )
    for secret in (b"987654321", b"zq-4455", b"4242424242"):
        assert secret not in hame.stored_bytes()
    assert hame.export()[0]["steps"][0]["content"].startswith("ssn <secret:")


@pytest.mark.parametrize(
    "text",
    [
        "capture:\nredact:\n  keys: [pin]",
        "capture:\n  redact:\n  keys: [pin]",
        "redact: {paths: [a]}",
        "capture: {redcat: {keys: [pin]}}",
        "Capture: {redact: {keys: [pin]}}",
        "capture.redact: {keys: [pin]}",
    ],
)
def test_a_rule_that_is_out_of_place_stops_the_import(hame, text):
    flags = ["-c", "c", "--config", hame.write("c.yaml", text)]
    assert "out of place" in hame.refusal("capture", "import", hame.log([episode()]), *flags)


@pytest.mark.parametrize("rules", ["{pattern: [a]}", "{patterns: ['(']}", "{keys: pin}", "[pin]"])
def test_a_rule_that_cannot_be_applied_stops_the_import(hame, rules):
    config = hame.write("c.yaml", f"capture: {{redact: {rules}}}")
    log = hame.log([episode()])
    assert "capture.redact" in hame.refusal(
        "capture", "import", log, "-c", "c", "--config", config
    )
