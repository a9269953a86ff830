"""A made-up agent at a clinic's desk, with each kind of habit, and a stand-in for its provider."""

import contextlib
import http.client
import json
import random
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import call, episode, user

READS = "look_*,open_*"
FIRST = re.split(" ", "Ada Bo Cleo Dev Eli Fay Gus Hana Ivo June Kai Lena Mo Nia Otto Pia")
LAST = re.split(" ", "Abara Berg Chen Diaz Ek Fox Gray Holm Ito Jung Kerr Lund Moss Novak")
DRUGS = ["Aspirin", "Insulin", "Codeine", "Warfarin", "Lithium", "Heparin", "Digoxin", "Quinine"]
TOOLS = ["look_email", "look_name", "open_file", "open_visit", "open_drug", "open_bill", "book"]


def conversation(seed, kind=None):
    """The user wants all visits summed up, one by its id, the one with a doctor, or a drug."""
    dice = random.Random(seed)
    kind = kind or dice.choice(["all", "one", "scan", "drug"])
    patient = f"P{dice.randrange(10**5, 10**6)}"
    visits = [f"V-{dice.randrange(10**4, 10**5)}" for _ in range(dice.randint(2, 6))]
    doctors = [f"Dr {name}" for name in dice.sample(LAST, len(visits))]
    drugs = [{"code": f"D{dice.randrange(1000, 9999)}", "label": d} for d in dice.sample(DRUGS, 3)]
    owed = dice.choice([0, dice.randint(1, 80), dice.randint(120, 900)])
    at, drug = dice.randrange(len(visits)), dice.choice(drugs)
    wish = {
        "all": "Please sum up my history.",
        "one": f"I have a question about {visits[at]}.",
        "scan": f"When did I see {doctors[at]}?",
        "drug": f"Tell me about my {drug['label'].lower()} please.",
    }[kind]
    steps = [user(wish), {"role": "assistant", "text": "Who is this?"}]
    if dice.random() < 0.5:
        email = f"{dice.choice(FIRST).lower()}{dice.randrange(999)}@example.org"
        steps += [user(f"Use {email}, thanks."), call("look_email", {"email": email}, patient)]
    else:
        name = {"first": dice.choice(FIRST), "last": dice.choice(LAST)}
        name["postcode"] = str(dice.randrange(10**4, 10**5))
        forms = ["My name is {} {}, postcode {}.", "This is {} {} at {}", "Sure. {} {}, {}."]
        steps += [
            user(dice.choice(forms).format(*name.values())),
            call("look_name", name, patient),
        ]
    steps.append(
        call("open_file", {"id": patient}, {"visits": visits, "drugs": drugs, "owed": owed})
    )
    if owed > 100:
        steps.append(call("open_bill", {"of": {"patient": patient}}, "Overdue."))
    wanted = {"all": range(len(visits)), "one": [at], "scan": range(at + 1), "drug": []}[kind]
    steps += [call("open_visit", {"id": visits[i]}, {"doctor": doctors[i]}) for i in wanted]
    if kind == "drug":
        steps.append(call("open_drug", {"code": drug["code"]}, "Twice a day."))
    steps += [{"role": "assistant", "text": "Here it is."}, user("Book me in.")]
    steps += [
        call("book", {"patient": patient}, "Booked."),
        {"role": "assistant", "text": "Done."},
    ]
    return episode(*steps, task=f"t{seed}")


def words_of(step):
    return step.get("text") or step["content"]


def text_of(result):
    return result if isinstance(result, str) else json.dumps(result)


def as_chat(steps):
    messages = []
    for number, step in enumerate(steps):
        if "tool" in step:
            function = {"name": step["tool"], "arguments": json.dumps(step["args"])}
            made = {"id": step.get("id", f"c{number}"), "type": "function", "function": function}
            messages.append({"role": "assistant", "content": None, "tool_calls": [made]})
            answer = text_of(step["result"])
            messages.append({"role": "tool", "tool_call_id": made["id"], "content": answer})
        else:
            messages.append({"role": step["role"], "content": words_of(step)})
    return messages


def chat_request(steps, tools=TOOLS, **fields):
    offered = [{"type": "function", "function": {"name": name}} for name in tools]
    return {"model": "m", "messages": as_chat(steps), "tools": offered, **fields}


def until(steps, tool):
    """The steps before the first call of the tool."""
    return steps[: next(i for i, step in enumerate(steps) if step.get("tool") == tool)]


class Provider(BaseHTTPRequestHandler):
    """Keeps each request, and answers with `reply`: a status, headers, and pieces of a body. A
    piece that is an Event is waited for, and None breaks the connection."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.path, self.headers, body))
        status, headers, pieces = self.server.reply
        self.send_response(status)
        for name, value in {**headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [*pieces, b""]:
            if piece is None:
                self.close_connection = True
                return
            if isinstance(piece, bytes):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
            else:
                piece.wait(30)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


class Proxy:
    def __init__(self, hame, *flags, base="/v1"):
        self.provider = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
        self.provider.requests = self.forwarded = []
        self.says({"choices": [{"message": {"role": "assistant", "content": "The model."}}]})
        threading.Thread(target=self.provider.serve_forever, args=(0.01,), daemon=True).start()
        upstream = f"http://127.0.0.1:{self.provider.server_port}{base}"
        words = ["package", "proxy", *flags, "--port", 0, "--upstream", upstream, "--json"]
        self.process = hame.start(*words)
        self.port = int(re.search(r"127.0.0.1:(\d+)", self.process.stderr.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def says(self, document):
        body = json.dumps(document).encode()
        self.provider.reply = (200, {"Content-Type": "application/json"}, [body])

    @contextlib.contextmanager
    def send(self, body, path="/v1/chat/completions", method="POST", headers=()):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 30)) as link:
            link.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, dict(headers)
            )
            yield link.getresponse()

    def own_calls(self, steps, **fields):
        """As (tool, arguments); none if it forwarded the request."""
        with self.send(
            chat_request(steps, **fields), headers={"Authorization": "Bearer dummy-key-1"}
        ) as response:
            message = json.load(response)["choices"][0]["message"]
            made = message["tool_calls"] if response.headers["X-Hame"] else []
        return [
            (each["function"]["name"], json.loads(each["function"]["arguments"])) for each in made
        ]

    def stop(self):
        """Returns its figures."""
        self.process.terminate()
        printed = self.process.communicate(timeout=30)[0]
        self.provider.shutdown()
        self.provider.server_close()
        return json.loads(printed)
