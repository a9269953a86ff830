"""What the scenario must show. A check gives a note if it passes, and else raises a Verdict."""

import json
from collections.abc import Callable

from offered_tools import Offer
from scenario import ANSWER, EARLY_ANSWER, PROMPT, RESUMED_ANSWER, Run, Scenario
from wire_formats import CACHED, FORMATS, READ, WRITTEN
from workplace import CannotRun


class Verdict(Exception):
    def __init__(self, result: str, detail: str) -> None:
        self.result, self.detail = result, detail


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Verdict("fail", fault)


def skip_unless(condition: object, reason: str) -> None:
    if not condition:
        raise Verdict("skip", reason)


def ending(run: Run) -> str:
    """How a run went wrong, to follow a sentence."""
    if not run.failure:
        return ""
    stderr = run.stderr[-400:]
    shown = f" Its stderr ends: {stderr}" if stderr and stderr not in run.failure else ""
    return f" The session failed with {run.failure.rstrip('.')}.{shown}"


def reply_to(play: Scenario, errand: str) -> str:
    """What the CLI told the model of a call, as far as an unknown format lets that be found."""
    if errand not in play.replies:
        return f"The CLI made no request after the call.{ending(play.work)}"
    request = json.loads(play.replies[errand])
    turns = request.get("messages") or request.get("contents") or request.get("input") or [""]
    last = next((t for t in reversed(turns) if '"role": "system"' not in json.dumps(t)), "")
    return f"The model was told: {json.dumps(last)[:500]}"


def offered(play: Scenario) -> str:
    return f"The tools offered were: {', '.join(sorted(play.tool_names)) or 'none'}."


def reaches_model(play: Scenario) -> str:
    run = play.work
    unserved = ", ".join(sorted(set(play.model.unserved)))
    advice = (
        f"The CLI asked for {unserved}, but the model serves only uncompressed JSON that is "
        f"posted to a path ending in {', '.join(FORMATS)}."
        if unserved
        else "No request came. Check the plan's `command`, and give the CLI the model's address, "
        "`{url}`, with --env, --host-option or a file in --home."
    )
    require(run.requests, advice + ending(run))
    return ""


def guidance_arrives(play: Scenario) -> str:
    require(
        all(map(play.work.heard, (PROMPT, "LIVE-GUARDRAILS", "LIVE-PAGE"))),
        "The model did not get the whole prompt. Hame writes it to stdin, so the plan's `command` "
        "must read all of that.",
    )
    return ""


def skill_is_found(play: Scenario) -> str:
    skip_unless(play.subject.has_skills, "the facts have no `skills_folder`")
    if play.work.heard("LIVE-SKILL-BODY"):
        return "read"
    require(
        "skill" not in play.calls,
        "The skill could not be read at the path that the model was given. Make `reach.skill` "
        f"agree with `skills_folder`. {reply_to(play, 'skill')}",
    )
    # The guidance describes it once.
    is_offered = any(
        r.count("LIVE-SKILL-OFFER") > r.count("LIVE-GUARDRAILS") for r in play.work.requests
    )
    skip_unless(is_offered or "shell" in play.calls, "no shell was found to read it with")
    require(
        is_offered,
        "The CLI did not offer the skill, and no shell could read it by a path. Set "
        "`skills_folder` to where the CLI looks in its home, or have `reach.skill` name "
        "{home}/FOLDER/{name}/SKILL.md.",
    )
    return "offered"


def shell_runs(play: Scenario) -> str:
    require(
        "shell" in play.calls,
        f"No shell was found. {offered(play)} If one of them is it, pass --shell-tool "
        "TOOL:ARGUMENT; or else the plan must switch the shell on, with no approval.",
    )
    name = play.calls["shell"].name
    require(
        play.work.heard("LIVE-SHELL-OUTPUT"),
        f"A call to `{name}` did not give the command's output. The plan must switch off the "
        f"CLI's approvals and its own sandbox. {reply_to(play, 'shell')}",
    )
    return f"with `{name}`"


def hook_denies(play: Scenario) -> str:
    skip_unless(play.subject.fires("PreToolUse"), "`hook_events` has no PreToolUse")
    skip_unless(play.work.heard("LIVE-SHELL-OUTPUT"), "no shell command ran")
    seen = [p for p in play.place.payloads("PreToolUse") if "forbidden" in json.dumps(p)]
    require(
        seen,
        "The hook was not called. `stage` must have the CLI run `hook_command` before each tool, "
        "and `read_hook` must give a PreToolUse payload; or else take it out of `hook_events`.",
    )
    name, given = seen[0].get("tool_name"), seen[0].get("tool_input")
    require(
        name == "Bash" and isinstance(given, dict) and isinstance(given.get("command"), str),
        f"The hook saw `{name}` with {json.dumps(given)}. `read_hook` must give a shell call as "
        '`Bash` with {"command": TEXT}.',
    )
    require(
        not (play.place.project / "forbidden").exists(),
        "The hook denied the command, but it ran. `answer_hook` must print what this CLI takes "
        "as a denial.",
    )
    require(
        play.work.heard("LIVE-DENIED"),
        "The command was denied, but the model was not told why. `answer_hook` must pass on the "
        f"decision's `reason`. {reply_to(play, 'forbidden')}",
    )
    return ""


def hook_rewrites(play: Scenario) -> str:
    seen = [p for p in play.place.payloads("PreToolUse") if "as-asked" in json.dumps(p)]
    skip_unless(any(p.get("tool_name") == "Bash" for p in seen), "no hook saw it as `Bash`")
    require(
        not (play.place.project / "as-asked").exists(),
        "The hook rewrote the command, but the first one ran. `answer_hook` must pass on the "
        "decision's `input`, or deny the call if this CLI takes no new arguments.",
    )
    return "" if (play.place.project / "rewritten").exists() else "neither command ran"


def stop_is_sent_back(play: Scenario) -> str:
    is_hosts = play.subject.fires("Stop")
    called, mend = play.place.payloads("Stop"), "or else take Stop out of `hook_events`"
    skip_unless(called or is_hosts, "the session failed before Hame could fire Stop")
    require(
        called,
        "The hook was not called. `stage` must have the CLI run `hook_command` as the agent "
        f"stops, and `read_hook` must give a Stop payload; {mend}, and Hame fires it.",
    )
    require(
        play.work.heard("LIVE-SENT-BACK"),
        "The hook blocked the stop, but its reason did not reach the model. "
        + (
            f"`answer_hook` must print what makes this CLI go on; {mend}, and Hame fires it."
            if is_hosts
            else f"Hame ran the CLI again, so see how `stage` uses `resume`.{ending(play.work)}"
        ),
    )
    return "fired by the CLI" if is_hosts else "fired by Hame"


def server_is_called(play: Scenario) -> str:
    skip_unless(play.subject.has_servers, "the facts have no `reach.server`")
    mend = "`stage` must mount each of `servers`, and allow its tools"
    require(
        "server" in play.calls,
        f"The server's tool was not offered. {mend}; or else leave `reach.server` empty. "
        + offered(play),
    )
    require(
        play.work.heard("LIVE-MIRROR"),
        f"A call to the tool did not reach the server. {mend}. {reply_to(play, 'server')}",
    )
    return ""


def hook_sees_server(play: Scenario) -> str:
    skip_unless(play.work.heard("LIVE-MIRROR"), "the server's tool was not called")
    seen = [str(p.get("tool_name")) for p in play.place.payloads("PreToolUse")]
    skip_unless(seen, "no PreToolUse hook was called")
    wanted = "mcp__liveserver__mirror_variable"
    require(
        wanted in seen,
        f"The hook saw {', '.join(sorted(set(seen)))}, and so could not guard a server's tool. "
        "The CLI must run `hook_command` before those too, and `read_hook` must give this one as "
        f"`{wanted}`.",
    )
    return ""


def variable_is_filled(play: Scenario) -> str:
    skip_unless(play.subject.has_servers, "the facts have no `reach.server`")
    require(
        not play.leaks,
        f"The value was written to {', '.join(sorted(play.leaks))}. Staged files must keep the "
        "reference, and the CLI must not save its environment.",
    )
    skip_unless(play.work.heard("LIVE-MIRROR"), "the server's tool was not called")
    require(
        play.work.heard(f"LIVE-MIRROR {play.place.secret[::-1]}"),
        "The server did not get the value of the ${VAR} in its `env`. The CLI's environment has "
        "it: write the reference in the CLI's own syntax, or have the CLI pass the variable on.",
    )
    return ""


def answer_is_read(play: Scenario) -> str:
    run = play.work
    require(
        not run.failure,
        f"The model ended its turn, so `read_run` should find no failure.{ending(run)}"
        if "cause `hooks`" not in run.failure
        else "The CLI must run `hook_command` as it starts, and `read_hook` must give that as "
        f"SessionStart.{ending(run)}",
    )
    said = ANSWER if run.heard("LIVE-SENT-BACK") else EARLY_ANSWER
    require(
        run.result["answer"].strip() == said,
        f"The model's last message was {said!r}, but `read_run` gave {run.result['answer']!r:.300}"
        " as the `answer`.",
    )
    return ""


def session_is_read(play: Scenario) -> str:
    skip_unless(play.subject.facts.get("resumes"), "the facts do not have `resumes`")
    require(
        play.work.result["session"],
        "`read_run` gave no `session`. It must give the id by which the CLI resumes.",
    )
    return ""


def require_usage(run: Run, advice: str) -> None:
    usage = run.result["usage"]
    counted = (usage["input_tokens"], usage["cache_read_tokens"], usage["output_tokens"])
    most = len(run.requests)
    # A CLI may leave its asides, which offer no tools, out of what it reports.
    least = max(1, sum(bool(Offer(request).tools) for request in run.requests))
    sums = [(n * (READ - CACHED), n * CACHED, n * WRITTEN) for n in range(least, most + 1)]
    require(
        counted in sums,
        f"The input, cache-read and output tokens of {most} requests were {sums[-1]}, but "
        f"`read_run` gave {counted}. {advice}",
    )


def tokens_are_metered(play: Scenario) -> str:
    skip_unless("tokens" in play.subject.facts.get("meters", []), "`meters` has no `tokens`")
    require_usage(
        play.work,
        "Add up every request, and leave cached tokens out of the input; or else take `tokens` "
        "out of `meters`.",
    )
    return ""


def resume_continues(play: Scenario) -> str:
    skip_unless(play.subject.facts.get("resumes"), "the facts do not have `resumes`")
    skip_unless(play.work.result["session"], "there is no session id")
    run = play.resumed
    require(
        run.heard(PROMPT) and run.heard(EARLY_ANSWER),
        "The model was not given the earlier conversation. `stage` must pass `resume` to the CLI, "
        f"which must keep its history in the home; or else set `resumes` to false.{ending(run)}",
    )
    require(
        run.result["answer"].strip() == RESUMED_ANSWER,
        f"`read_run` gave {run.result['answer']!r:.300}, and not the new answer.{ending(run)}",
    )
    if "tokens" in play.subject.facts.get("meters", []):
        require_usage(run, "`usage` is this run's alone: take `earlier` from a running total.")
    return ""


def refusal_is_login(play: Scenario) -> str:
    keys = set(play.subject.facts.get("keys", [])) - {"*"}
    skip_unless(keys or play.subject.facts.get("logins"), "the facts name no key or login")
    run = play.refused
    cause = (run.result["failure"] or {}).get("cause")
    require(
        cause != "deadline",
        f"The CLI had not given up after a minute and {len(run.requests)} requests. Switch its "
        "retries off for this check, with --env or a file in --home.",
    )
    require(
        cause == "login",
        "`read_run` must give a `failure` with the cause `login` when the API answers 401."
        + (ending(run) or " It gave none."),
    )
    return ""


def nothing_is_left(play: Scenario) -> str:
    left = sorted({line[:200] for run in play.runs for line in run.processes_left})
    require(
        not left,
        f"These outlived their session: {'; '.join(left)}. The adapter must start nothing itself, "
        "and leave that to the plan's `command`.",
    )
    return ""


CHECKS: dict[str, Callable[[Scenario], str]] = {
    "the CLI reaches the model": reaches_model,
    "the guidance arrives": guidance_arrives,
    "a skill is offered or readable": skill_is_found,
    "a shell command runs": shell_runs,
    "a PreToolUse hook denies a command": hook_denies,
    "a PreToolUse hook rewrites a command": hook_rewrites,
    "a Stop hook sends the agent back": stop_is_sent_back,
    "an MCP server's tool is called": server_is_called,
    "a PreToolUse hook sees that tool by its name": hook_sees_server,
    "a server's variable is filled in, and is in no file": variable_is_filled,
    "the final answer is read": answer_is_read,
    "the session id is read": session_is_read,
    "tokens are metered": tokens_are_metered,
    "a resume continues the conversation": resume_continues,
    "a 401 is reported as `login`": refusal_is_login,
    "no process is left": nothing_is_left,
}


def judge(play: Scenario) -> list[dict[str, str]]:
    has_reached = bool(play.work.requests)  # a session that cannot start is no one check's fault
    report = []
    for name, check in CHECKS.items():
        try:
            skip_unless(has_reached or check is reaches_model, "the CLI did not reach the model")
            result, detail = "ok", check(play)
        except Verdict as verdict:
            result, detail = verdict.result, verdict.detail
        except CannotRun as error:
            result, detail = "fail", str(error)
        report.append({"check": name, "result": result, "detail": detail})
    return report
