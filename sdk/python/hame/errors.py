"""What the client raises."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .campaign import Request


class HameError(Exception):
    """The program refused or failed, in its own words."""


class NoScore(HameError):
    """The campaign ended, and nothing in it has a score."""


class WaitingForUser(HameError):
    """The campaign cannot go on until one of `requests` has a reply."""

    def __init__(self, message: str, requests: Sequence[Request] = ()) -> None:
        super().__init__(message)
        self.requests = list(requests)
