"""The report of a real campaign, in Chromium."""

import json
import shutil

import pytest
from campaigns import RAISE, VALID, VOID, Campaign, by_attempt
from playwright.sync_api import expect
from support import Hame

HOSTILE = (
    '</pre></title></style><script>window.hacked = 1</script><img src=x onerror="window.hacked=1">'
    " {{tree}} {0} &amp; <!--"
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Every text that an agent or a user can write is hostile."""
    campaign = Campaign(Hame(tmp_path_factory.mktemp("user")))
    hame = campaign.hame
    say = f"cat {hame.write('hostile', HOSTILE + chr(10))}"
    hame.write("brief.md", f"Objective  {HOSTILE}\nBaseline  10\nTarget  20\n")
    hame.write("judgment", json.dumps({"valid": True, "feedback": HOSTILE}))
    hame.write("void", VOID.replace('"e1"', json.dumps(HOSTILE)))
    campaign.evaluator(f'{say}; echo "<b>score: $(cat value)"')
    campaign.harness("verification")
    campaign.agent(
        ideation=by_attempt(say, say, say, f"echo Move: explore start; {say}", say),
        implementation=by_attempt(
            f"{RAISE}; {say} > '<i>.txt'", "echo 99 > value", "rm value", RAISE
        ),
        verification=by_attempt(VALID, f"cp {hame.folder}/void $HAME_OUTPUT", VALID),
        feedback=f"cp {hame.folder}/judgment $HAME_OUTPUT",
    )
    campaign.build(experiments=5)
    hame("report", campaign.root, "--out", "alone.html")
    shutil.rmtree(campaign.root)
    return (hame.folder / "alone.html").as_uri()


@pytest.fixture
def page(report, open_page):
    return open_page(report)


def test_agents_text_stays_text(page):
    assert page.evaluate("window.hacked") is None
    assert page.locator("script, img, b, i").count() == 0
    assert page.title() == HOSTILE
    expect(page.locator("#attempt-1 dd").filter(has_text=HOSTILE)).to_have_count(2)
    expect(page.locator("#attempt-2")).to_contain_text(f"r1: {HOSTILE}")


def test_it_shows_scores_the_tree_diffs_verdicts_and_cost(page):
    expect(page.locator("header")).to_contain_text("attempt-5, <b>score 12 (the start: 10)")
    expect(page.locator("header")).to_contain_text("5 of 5 experiments")
    names = ("start", "attempt-1", "attempt-5")
    boxes = [page.locator(f'svg a[href="#{name}"] circle').bounding_box() for name in names]
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]
    assert boxes[0]["y"] > boxes[1]["y"] > boxes[2]["y"]
    assert page.locator("svg circle").count() == 4
    rows = [" ".join(row.split()[:2]) for row in page.locator("#tree li").all_inner_texts()]
    expected = ["● start", "├─● attempt-4", "● attempt-1", "├─● attempt-2", "├─● attempt-3"]
    assert rows == [*expected, "● attempt-5"]

    page.locator('svg a[href="#attempt-5"] circle').click()
    attempt = page.locator("article:target")
    expect(attempt).to_be_in_viewport()
    expect(attempt).to_contain_text("valid: Clean.")
    expect(attempt.locator("dt", has_text="Cost")).to_be_visible()
    added = attempt.locator(".added", has_text="+12")
    expect(added).to_be_hidden()
    attempt.get_by_text("Diff", exact=True).click()
    expect(added).to_be_visible()


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
