"""The leaderboard's tests again, with the real kaggle CLI in place of its stand-in."""

import pytest
from board import Site, log_in
from support import BUILD, Hame
from test_leaderboard import (  # noqa: F401
    test_a_kernel_is_pushed_in_private_awaited_and_submitted,
    test_a_lost_answer_is_found_on_the_site,
    test_init_pins_the_rules_as_written_and_reads_the_rest_from_the_site,
    test_init_refuses_what_it_cannot_know_and_leaves_nothing,
    test_the_ledger_follows_each_kind_of_submission,
    test_the_team_shares_the_quota_and_it_starts_anew_each_day,
)


@pytest.fixture
def hame(tmp_path):
    return Hame(tmp_path)


@pytest.fixture
def site(hame):
    board = Site(80)  # where the CLI looks for a local site
    (hame.folder / "bin/kaggle").symlink_to(BUILD / "venv/bin/kaggle")
    hame.env["KAGGLE_API_ENVIRONMENT"] = "LOCALHOST"
    log_in(hame)
    yield board
    board.close()
