"""crontimer-ping --notice against a real ntfy server, and stand-ins that hold it to Slack's and Discord's rules.

The rules are from docs.slack.dev (formatting text, rate limits), Mattermost's pages on webhooks and mentions, and
Discord's on executing a webhook. The scenario `notices` has the queue and the pace.
"""

import base64
import json
import os
import re
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from conftest import BUILD, Program

NTFY = shutil.which("ntfy")
MESSAGE = "cron-alice-backup on web1 failed. The run of Tue 2027-06-01 12:00:00 UTC failed with status 3."
NOTICE = {"event": "failed", "job": "cron-alice-backup", "host": "web1", "message": MESSAGE}
LOUD = "<!channel> <!here> <@U012AB3CD> <!subteam^S1> @channel @all @everyone <@&1> ``` `x` <https://a|b> &lt;\n"
OUTPUTS = {
    "loud": LOUD * 3,
    "lines": "".join(f"line {number}\n" for number in range(900)),
    "escaped": "&@`<" * 2000 + "\n",
    "wide": "\N{ROCKET}" * 2000 + "\n",
}
each_output = pytest.mark.parametrize("output", OUTPUTS.values(), ids=OUTPUTS.keys())


def send(target: str, variables: dict[str, str] | None = None, **changes: str) -> str:
    """As a courier's service does. Returns the verdict."""
    order = json.dumps({"target": target, "variables": variables or {}, "notice": NOTICE | changes})
    result = Program(BUILD / "src/notify/crontimer-ping")("--notice", input=order, env={})
    assert "hidden" not in result.stdout + result.stderr
    return result.stdout.removesuffix("\n")


def ends_alike(text: str, output: str) -> bool:
    return text.replace("\u200b", "").removesuffix("```").endswith(output[-40:])


class Service(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posted: list[Any] = []
        self.pinged: list[str] = []
        self.slack_allows_at = 0.0

    def slack(self, body: Any) -> tuple[int, dict[str, str]]:
        if not body.get("text") or len(body["text"]) > 4000:
            return 400, {}
        if time.monotonic() < self.slack_allows_at:
            return 429, {"Retry-After": "1"}
        self.slack_allows_at = time.monotonic() + 1
        # Mattermost takes the same form, and also acts on a plain name.
        self.pinged += re.findall(r"<[^>]*>|@\w+", body["text"])
        return 200, {}

    def discord(self, body: Any) -> tuple[int, dict[str, str]]:
        if not 0 < len(body.get("content", "").encode("utf-16-le")) // 2 <= 2000:
            return 400, {}
        if len(self.posted) == 5:
            return 429, {"Retry-After": "2"}
        if body.get("allowed_mentions") != {"parse": []}:
            self.pinged += re.findall(r"<@[^>]*>|@everyone|@here", body["content"])
        return 200, {}


class Handler(BaseHTTPRequestHandler):
    server: Service

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, headers = 200, dict[str, str]()
        if self.headers["Content-Type"] != "application/json":
            status = 400
        elif self.path == "/slack/hidden":
            status, headers = self.server.slack(body)
        elif self.path == "/discord/hidden?thread_id=1&wait=true":
            status, headers = self.server.discord(body)
        elif not self.path.endswith("/any/hidden"):
            status, headers = int(self.path[1:4]), {"Location": "/any/hidden"}
        if status == 200:
            self.server.posted.append(body)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def service() -> Iterator[Service]:
    with Service() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def slack_of(service: Service) -> str:
    return f"slack+{service.url}/slack/hidden"


def discord_of(service: Service) -> str:
    return f"discord+{service.url}/discord/hidden?thread_id=1"


def test_a_plain_url_gets_the_json(service: Service) -> None:
    assert send(f"{service.url}/any/hidden") == "sent"
    assert send("http://elsewhere.invalid/any/hidden", {"http_proxy": service.url}) == "sent"
    assert service.posted == [NOTICE, NOTICE]


def test_chat_services_get_the_message(service: Service) -> None:
    assert send(slack_of(service)) == send(discord_of(service)) == "sent"
    assert [service.posted[0]["text"], service.posted[1]["content"]] == [MESSAGE, MESSAGE]


@each_output
def test_a_jobs_text_fits_and_pings_nobody(service: Service, output: str) -> None:
    message = MESSAGE + LOUD.strip()
    for target in (slack_of(service), discord_of(service)):
        assert send(target, message=message, command=LOUD * 9, output=output) == "sent"
    assert service.pinged == []

    slack = service.posted[0]["text"].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    for text in (slack, service.posted[1]["content"]):
        assert text.startswith(MESSAGE) and ends_alike(text, output) and text.count("`" * 3) == 2


def test_a_message_that_is_too_long_by_itself(service: Service) -> None:
    for target in (slack_of(service), discord_of(service)):
        assert send(target, message="<\N{ROCKET}" * 2000) == "sent"


def test_a_wish_to_wait_is_passed_on(service: Service) -> None:
    service.slack_allows_at = time.monotonic() + 600
    assert send(slack_of(service)) == "1 the server answered with HTTP status 429"
    assert [send(discord_of(service))[:4] for _ in range(6)] == ["sent"] * 5 + ["2 th"]


@pytest.mark.parametrize(("status", "word"), [(307, "0"), (400, "refused"), (404, "0"), (429, "0"), (500, "0")])
def test_a_server_that_errs(service: Service, status: int, word: str) -> None:
    assert send(f"{service.url}/{status}/hidden") == f"{word} the server answered with HTTP status {status}"
    assert service.posted == []


@pytest.mark.parametrize(
    ("line", "hints"),
    [
        ("CRON_NOTIFY=1", ["plain-variable"]),
        ("CRON_NOTIFY=https://example.org/a # ops", ["plain-variable"]),
        ("CRON_NOTIFY_OUTPUT=all", ["plain-variable"]),
        ('CRON_NOTIFY = "/bin/tell ntfy+https://example.org/a"', []),
        ('CRON_NOTIFY=""', []),
    ],
)
def test_a_value_that_does_not_fit_gives_a_hint(crontimer: Program, line: str, hints: list[str]) -> None:
    said = crontimer("check", "-", input=f"{line}\n@daily true\n").stdout
    assert re.findall(r"hint: .*\[([\w-]+)\]", said) == hints and "1 job, 0 errors" in said


def test_a_bad_url() -> None:
    assert send("http://127.0.0.1:hidden/") == "0 it is not a valid URL"


@pytest.mark.parametrize(
    ("end", "verdict"),
    [
        ("echo 0 forged", "sent"),
        ("exit 4", "refused it failed with status 4"),
        ("kill $$", "refused it was killed by signal 15"),
    ],
)
def test_a_program(tmp_path: Path, end: str, verdict: str) -> None:
    program = tmp_path / "tell"
    program.write_text(f'#!/bin/sh\ncat >"$TO"\n{end}\n')
    assert send(str(program)) == "0 cannot run it: Permission denied"
    program.chmod(0o755)
    assert send(str(program), {"TO": str(tmp_path / "got")}) == verdict
    assert json.loads((tmp_path / "got").read_text()) == NOTICE


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """Anyone may read a topic, and only ops may write to one. A long message would become an attachment."""
    if not NTFY:
        pytest.skip("there is no ntfy server in PATH")
    folder = tmp_path_factory.mktemp("ntfy")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = folder / "server.yml"
    config.write_text(
        f"listen-http: 127.0.0.1:{port}\nbase-url: http://127.0.0.1:{port}\nattachment-cache-dir: {folder}/files\n"
        f"auth-file: {folder}/users.db\nauth-default-access: read-only\n"
    )
    with subprocess.Popen([NTFY, "serve", "--config", config]) as server:
        try:
            deadline = time.monotonic() + 60
            while server.poll() is None and time.monotonic() < deadline:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            add_user = [NTFY, "user", "--config", str(config), "add", "--role=admin", "ops"]
            subprocess.run(add_user, env=os.environ | {"NTFY_PASSWORD": "hidden"}, check=True)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def published(server: str, topic: str) -> list[Any]:
    with build_opener(ProxyHandler({})).open(f"http://{server}/{topic}/json?poll=1") as answer:
        return [json.loads(line) for line in answer]


def test_ntfy(ntfy: str) -> None:
    assert send(f"ntfy+http://{ntfy}/jobs") == "0 the server answered with HTTP status 403"
    assert send(f"ntfy+http://ops:hidden@{ntfy}/jobs") == "sent"
    assert send(f"ntfy+http://ops:hidden@{ntfy}/jobs", event="recovered", host="bücher\r\nEmail: a@b") == "sent"
    assert [
        (message["title"], message["message"], message.get("priority", 3)) for message in published(ntfy, "jobs")
    ] == [
        ("cron-alice-backup on web1: failed", MESSAGE, 4),
        (r"cron-alice-backup on bücher\x0d\x0aEmail: a@b: recovered", MESSAGE, 3),
    ]


def test_ntfy_takes_a_token(ntfy: str) -> None:
    login = {"Authorization": "Basic " + base64.b64encode(b"ops:hidden").decode()}
    with build_opener(ProxyHandler({})).open(Request(f"http://{ntfy}/v1/account/token", b"{}", login)) as answer:
        assert send(f"ntfy+http://:{json.load(answer)['token']}@{ntfy}/token") == "sent"
    assert [message["message"] for message in published(ntfy, "token")] == [MESSAGE]


@each_output
def test_ntfy_makes_no_attachment(ntfy: str, output: str) -> None:
    assert send(f"ntfy+http://ops:hidden@{ntfy}/long", command="backup", output=output) == "sent"
    message = published(ntfy, "long")[-1]
    assert "attachment" not in message
    assert message["message"].startswith(f"{MESSAGE}\n\n$ backup\n") and ends_alike(message["message"] + "\n", output)
