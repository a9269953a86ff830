"""Builds, learns and deploys."""

import dataclasses
from collections.abc import Mapping, Sequence

from ._program import Answer, Program, StrPath, flags, record_of
from .campaign import Brief, HarnessRef, Learned, Request, Solution, solution_from
from .deployment import Deployment, Environment, pass_environment, running
from .errors import HameError, NoScore, WaitingForUser


class Hame:
    """The keywords of its methods are the flags of their verbs. A `Solution` is also a path."""

    def __init__(
        self,
        program: StrPath | None = None,
        *,
        config: StrPath | None = None,
        plugins: Sequence[StrPath] = (),
        plugin_dirs: Sequence[StrPath] = (),
    ) -> None:
        options = tuple(flags(config=config, plugin=plugins, plugin_dir=plugin_dirs))
        self._program = dataclasses.replace(Program.find(program), options=options)
        self.harness: HarnessRef | None = None

    def load_harness(self, ref: StrPath) -> HarnessRef:
        """Checks a harness, and uses it from now on, over a brief's or a campaign's."""
        report = self._program.ask("harness check", ref).document()
        if not report["ok"]:
            faults = [
                "\n  {file}:{line}: {message}".format_map(finding).replace(":0: ", ": ", 1)
                for finding in report["findings"]
                if finding["level"] == "fail"
            ]
            raise HameError(f"the harness {report['source']} fails its check:{''.join(faults)}")
        self.harness = record_of(HarnessRef, report)
        return self.harness

    def build(
        self,
        brief: Brief | StrPath | None = None,
        *,
        output: StrPath,
        repo: StrPath | None = None,
        evaluation: StrPath | None = None,
        data: StrPath | None = None,
        holdout: StrPath | None = None,
        evaluate: str | None = None,
        experience: StrPath | Sequence[StrPath] = (),
        maximize: bool = False,
        minimize: bool = False,
        budget: Mapping[str, float] | None = None,
        host: str | None = None,
        host_options: Mapping[str, object] | None = None,
        model: str | None = None,
        unconfined: bool = False,
        stages: Mapping[str, str] | None = None,
        runner: str | None = None,
        lanes: int | None = None,
        seed: int | None = None,
        resume: bool = False,
        accept_plugins: bool = False,
        detach: bool = False,
    ) -> Solution:
        """Runs a campaign until it delivers a score. With `detach`, it only starts it."""
        answer = self._program.ask(
            "build",
            brief=brief.path if isinstance(brief, Brief) else brief,
            output=output,
            repo=repo,
            evaluation=evaluation,
            data=data,
            holdout=holdout,
            evaluate=evaluate,
            harness=self.harness and self.harness.source,
            experience=experience,
            maximize=maximize,
            minimize=minimize,
            **{f"budget_{dial}": limit for dial, limit in (budget or {}).items()},
            host=host,
            host_option=host_options,
            model=model,
            unconfined=unconfined,
            stage=stages,
            runner=runner,
            lanes=lanes,
            seed=seed,
            resume=resume,
            accept_plugins=accept_plugins,
            detach=detach,
        )
        return self._ending(output, answer, detach)

    def reply(self, request: Request, text: str, *, detach: bool = False) -> Solution:
        """Answers a request, and goes on with its campaign as `build` does."""
        words = request.campaign, str(request.id), text
        answer = self._program.ask("inbox reply", *words, detach=detach)
        return self._ending(request.campaign, answer, detach)

    def requests(self, campaign: StrPath) -> list[Request]:
        """Those that have no reply yet."""
        inbox = self._program.ask("inbox", campaign).result()
        return [record_of(Request, each) for each in inbox["requests"]]

    def learn(
        self,
        solution: StrPath,
        *,
        experience: StrPath | None = None,
        stage: str | None = None,
        host: str | None = None,
        host_options: Mapping[str, object] | None = None,
        model: str | None = None,
        unconfined: bool = False,
    ) -> Learned:
        """Turns a campaign into cards in an experience bank."""
        agent = self._agent(stage, host, host_options, model, unconfined)
        answer = self._program.ask("learn", solution, experience=experience, **agent)
        return record_of(Learned, answer.result())

    def deploy(
        self,
        solution: StrPath,
        *,
        target: str | None = None,
        branch: str | None = None,
        env: Environment | None = None,
        options: Mapping[str, object] | None = None,
        stage: str | None = None,
        host: str | None = None,
        host_options: Mapping[str, object] | None = None,
        model: str | None = None,
        unconfined: bool = False,
    ) -> Deployment:
        """Runs a solution as a service, and returns once that has answered a call."""
        agent = self._agent(stage, host, host_options, model, unconfined)
        program, names = pass_environment(self._program, env or {})
        answer = program.ask(
            "deploy", solution, target=target, branch=branch, env=names, option=options, **agent
        )
        return Deployment(self._program, solution, running(answer), env)

    def deployments(self, solution: StrPath) -> list[Deployment]:
        """All that were made of a campaign, by any process, the oldest first."""
        status = self._program.ask("deploy", solution, status=True).result()
        return [Deployment(self._program, solution, each) for each in status["deployments"]]

    def _agent(
        self,
        stage: str | None,
        host: str | None,
        host_options: Mapping[str, object] | None,
        model: str | None,
        unconfined: bool,
    ) -> dict[str, object]:
        return {
            "harness": self.harness and self.harness.source,
            "stage": stage,
            "host": host,
            "host_option": host_options,
            "model": model,
            "unconfined": unconfined,
        }

    def _ending(self, campaign: StrPath, answer: Answer, detached: bool) -> Solution:
        trace = answer.document()
        if detached or "solution" not in trace:  # the campaign goes on in another process
            return solution_from(campaign, self._program.ask("trace", campaign).result())
        solution = solution_from(campaign, trace)
        why = f"{trace['stop_message']} ({solution.stop_reason})"
        if solution.stop_reason == "waiting_for_user":
            requests = self.requests(campaign)
            asked = "".join(f"\n  {each.id}. {each.key}: {each.fix}" for each in requests)
            raise WaitingForUser(f"{solution.path} waits for a reply to:{asked}", requests)
        if solution.score is None:
            raise NoScore(f"nothing in {solution.path} has a score; it stopped: {why}")
        if answer.code != 0:
            raise HameError(f"{solution.path} stopped: {why}")
        return solution
