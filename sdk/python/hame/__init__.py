"""A client of the `hame` program: campaigns, deployments, captures and packages."""

from .campaign import Brief, HarnessRef, Learned, Request, Solution
from .capture import CaptureCoordinator, HarnessStore
from .client import Hame
from .deployment import Deployment
from .errors import HameError, NoScore, WaitingForUser
from .gateway import ToolGateway
from .package import Package, RunResult, load_package
from .sink import TraceSink

__all__ = [
    "Brief",
    "CaptureCoordinator",
    "Deployment",
    "Hame",
    "HameError",
    "HarnessRef",
    "HarnessStore",
    "Learned",
    "NoScore",
    "Package",
    "Request",
    "RunResult",
    "Solution",
    "ToolGateway",
    "TraceSink",
    "WaitingForUser",
    "load_package",
]
