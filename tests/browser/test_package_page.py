"""`package inspect --html`, in Chromium."""

import json

from clinic import READS, conversation
from playwright.sync_api import expect
from support import Hame

HOSTILE = "open_<img src=x onerror=hacked=1>"


def test_it_draws_the_procedure_and_the_habits_with_their_evidence(tmp_path, open_page):
    hame = Hame(tmp_path)
    records = json.dumps([conversation(seed, "all") for seed in range(40)])
    hame.compile(json.loads(records.replace("open_visit", HOSTILE)), "--read-only", READS)
    hame("package", "inspect", hame.package, "--html", "page.html")
    assert (tmp_path / "page.html").read_text() == hame(
        "package", "inspect", hame.package, "--html"
    ).stdout
    page = open_page((tmp_path / "page.html").as_uri())
    assert page.locator("img, script").count() == 0
    step = page.locator("#procedure ol ol .step", has_text=HOSTILE).first
    expect(step.locator(".evidence")).to_contain_text("episodes")
    habit = page.locator("#habits article", has=page.locator("h3", has_text=f"{HOSTILE}(id="))
    expect(habit).to_contain_text("only after")
    expect(habit).to_contain_text("in 40 tasks")
    assert float(habit.locator("meter").first.get_attribute("value")) > 0.9
