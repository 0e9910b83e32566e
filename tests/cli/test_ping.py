"""crontimer-ping against a server on loopback."""

import base64
import bisect
import os
import random
import signal
import socket
import ssl
import subprocess
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from conftest import BUILD

RUN_ID = "cron-alice-backup@2027-03-14T07:00:00Z+1"
RID = str(uuid.uuid5(uuid.NAMESPACE_URL, RUN_ID))
CHECK = "5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278"
KEY = "ck_app_secret"


@dataclass
class Request:
    path: str
    query: dict
    credentials: str
    body: str


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url = urlsplit(self.path)
        pairs = parse_qsl(url.query)
        assert len(pairs) == len(dict(pairs))
        credentials = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(Request(url.path, dict(pairs), credentials, body))
        self.server.hosts.append(self.headers["Host"])
        self.server.heard.set()

        if self.server.hang_at and url.path.endswith(self.server.hang_at):
            self.rfile.read()  # until the client gives up
            return
        answer = (self.server.answer or self.path).encode()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        # This server does not shut TLS down, so a newer libcurl takes an answer without a length as cut off.
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@contextmanager
def serve(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.hang_at, server.heard = [], 200, None, threading.Event()
        server.answer, server.hosts = None, []
        server.host = f"127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def server():
    with serve() as server:
        yield server


def certify(directory, subject):
    """Leaves a self-signed authority.pem in the directory, and returns a server's settings that use it."""
    certificate, key = directory / "authority.pem", directory / "key"
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=test",
        "-addext",
    ]
    subprocess.run([*request, f"subjectAltName={subject}", "-out", certificate, "-keyout", key], check=True)
    subprocess.run(["openssl", "rehash", directory], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls


def encoded_job(url, schedule="0 10 * * *", zone="UTC", **variables):
    entries = ["version=1", "name=cron-alice-backup", "path=/etc/cron.d/x", "format=system", "dialect=debian"]
    entries += ["user=alice", f"schedule={schedule}", "command=backup", "host-zone=UTC"]
    entries += [f"{key}=0" for key in ("line", "owner", "public", "seed", "quirks", "armed", "armed-monotonic")]
    entries += ["renewal=0"]
    entries += [f"variable={k}={v}" for k, v in {"CRON_PING": url, "CRON_TZ": zone, **variables}.items()]
    return "".join(entry + "\0" for entry in entries)


def start(url, usual=0, run_id=RUN_ID, env=None, **settings):
    """As the runner does."""
    with open(os.memfd_create("job"), "w", encoding="utf-8") as job:
        job.write(encoded_job(url, **settings))
        job.flush()
        return subprocess.Popen(
            [
                "bash",
                "-c",
                f'exec "$@" 3</dev/fd/{job.fileno()}',
                "sh",
                BUILD / "src/notify/crontimer-ping",
                str(usual),
            ],
            pass_fds=[job.fileno()],
            env={"CRONTIMER_RUN_ID": run_id} | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )


def ping(url, end="success 0\n", status=0, **job):
    process = start(url, **job)
    output, _ = process.communicate(end, timeout=60)
    assert process.returncode == status, output
    assert not any(secret in output for secret in (KEY, CHECK, "127.0.0.1"))
    return output


ENDS = [
    ("success 0\n", None),
    ("success 24\n", None),
    ("failure 3\n", "failed with status 3"),
    ("signal 9\n", "was killed by signal 9 (Killed)"),
    ("timeout 0\n", "was ended by its time limit"),
    ("stopped 0\n", "was stopped"),
    ("", "was interrupted"),
    ("success 0", "was interrupted"),
    ("none 0\n", "was interrupted"),
]


@pytest.mark.parametrize(("end", "failure"), ENDS)
def test_healthchecks(server, end, failure):
    assert ping(f"http://{server.host}/{CHECK}", end) == ""
    assert server.requests == [
        Request(f"/{CHECK}/start", {"rid": RID}, "", f"{RUN_ID} started"),
        Request(f"/{CHECK}" + ("/fail" if failure else ""), {"rid": RID}, "", f"{RUN_ID} {failure or 'succeeded'}"),
    ]


@pytest.mark.parametrize(("end", "failure"), ENDS)
def test_cronradar(server, end, failure):
    assert ping(f"http://{KEY}@{server.host}/api/v1/ping/backup", end, zone="America/New_York", usual=900) == ""
    query = {"schedule": "0 14 * * *", "gracePeriod": "4500", "run_id": RUN_ID}
    last = ("fail", query | {"message": failure}) if failure else ("complete", query)
    assert server.requests == [
        Request(f"/api/v1/ping/backup/{state}", expected, KEY + ":", "") for state, expected in (("start", query), last)
    ]


@pytest.mark.parametrize(
    ("url", "path", "credentials"),
    [
        ("{}/ping/a%20b/", "/ping/a%20b/complete", "from variable:"),
        (f"{{}}/ping/job/{KEY}", "/ping/job/complete", KEY + ":"),
        (f"{KEY}:@{{}}/ping/{CHECK}", f"/ping/{CHECK}/complete", KEY + ":"),
        (f"{{}}/ping/{CHECK}", f"/ping/{CHECK}", ""),
        ("{}/ping/project/slug#note", "/ping/project/slug", ""),
        (f"me:word@{{}}/ping/{CHECK}", f"/ping/{CHECK}", "me:word"),
        ("{}", "/", ""),
    ],
)
def test_which_protocol_and_key(server, url, path, credentials):
    ping("http://" + url.format(server.host), CRONRADAR_API_KEY="from variable")
    assert (server.requests[1].path, server.requests[1].credentials) == (path, credentials)


def test_the_urls_own_parameters_stand(server):
    ping(f"http://{server.host}/project/slug?create=1")
    ping(f"http://{KEY}@{server.host}/ping/job?schedule=@daily&gracePeriod=77")
    assert server.requests[0].query == {"create": "1", "rid": RID}
    assert server.requests[2].query == {"schedule": "@daily", "gracePeriod": "77", "run_id": RUN_ID}


def test_a_long_run_id(server):
    ping(f"http://{KEY}@{server.host}/ping/job", run_id="x" * 129)
    assert server.requests[0].query["run_id"] == str(uuid.uuid5(uuid.NAMESPACE_URL, "x" * 129))


@pytest.mark.parametrize("status", [307, 401, 404, 500])
def test_a_server_that_errs(server, status):
    server.status = status
    assert ping(f"http://{KEY}@{server.host}/ping/job").count(f"HTTP status {status}") == 2
    assert [request.path for request in server.requests] == ["/ping/job/start", "/ping/job/complete"]


@pytest.mark.parametrize("answer", ["OK (not found)", "OK (rate limited)"])
def test_a_ping_that_healthchecks_ignores(server, answer):
    server.answer = answer
    assert ping(f"http://{server.host}/{CHECK}").count(answer) == 2


def test_a_server_that_hangs(server):
    server.hang_at = "/start"
    assert ping(f"http://{server.host}/{CHECK}") == f"Cannot report the start of {RUN_ID}: Timeout was reached\n"
    assert server.requests[1].path == f"/{CHECK}"


def test_no_server():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert ping(f"http://127.0.0.1:{closed.getsockname()[1]}/{CHECK}").count("connect to server") == 2


def test_a_bad_url():
    assert "not a valid URL" in ping(f"http://127.0.0.1:port/{CHECK}", status=1)


@pytest.mark.parametrize("url", ["ftp://{}/", "gopher://{}/", "{}/"])
def test_only_http_is_spoken(server, url):
    assert "not a valid URL" in ping(url.format(server.host), status=1)


@pytest.mark.parametrize(
    ("variable", "name"),
    [("CURL_CA_BUNDLE", "authority.pem"), ("SSL_CERT_FILE", "authority.pem"), ("SSL_CERT_DIR", "")],
)
def test_https_with_a_trusted_certificate(tmp_path, variable, name):
    with serve(certify(tmp_path, "IP:127.0.0.1")) as server:
        assert ping(f"https://{KEY}@{server.host}/ping/job", env={variable: str(tmp_path / name)}) == ""
    assert [(request.path, request.credentials) for request in server.requests] == [
        ("/ping/job/start", KEY + ":"),
        ("/ping/job/complete", KEY + ":"),
    ]


@pytest.mark.parametrize(("subject", "trusted"), [("IP:127.0.0.1", False), ("DNS:other.invalid", True)])
def test_https_sends_nothing_to_a_server_that_is_not_proven(tmp_path, subject, trusted):
    with serve(certify(tmp_path, subject)) as server:
        env = {"SSL_CERT_FILE": str(tmp_path / "authority.pem")} if trusted else {}
        assert ping(f"https://{KEY}@{server.host}/ping/job", env=env).count("certificate") == 2
    assert server.requests == []


def test_a_proxy_and_a_name_beyond_ascii(server):
    assert ping(f"http://bücher.invalid/{CHECK}", env={"http_proxy": f"http://{server.host}"}) == ""
    assert server.hosts == ["xn--bcher-kva.invalid"] * 2


def test_the_start_is_told_at_once_and_the_end_despite_sigterm(server):
    process = start(f"http://{server.host}/{CHECK}")
    assert server.heard.wait(60)
    process.send_signal(signal.SIGTERM)
    process.communicate("stopped 0\n")
    assert server.requests[1].body == f"{RUN_ID} was stopped"


def expectation(server, **job):
    ping(f"http://{KEY}@{server.host}/ping/job", **job)
    query = server.requests[-1].query
    return query.get("schedule"), int(query.get("gracePeriod", 0))


@pytest.mark.parametrize(
    ("schedule", "zone", "expected", "slack"),
    [
        ("@daily", "UTC", "0 0 * * *", 0),
        ("5 4 * jan,jul sun", "UTC", "5 4 * 1,7 0", 0),
        ("*/15 * * * *", "America/New_York", "*/15 * * * *", 0),
        ("17 * * * *", "Australia/Lord_Howe", "17 * * * *", 1800),
        ("0 */6 * * *", "Europe/Berlin", "0 4,10,16,22 * * *", 3600),
        ("0 22 * * fri,sat", "America/New_York", "0 2 * * 0,6", 3600),
        ("0 3 * * 0", "Asia/Kolkata", "30 21 * * 6", 0),
        ("*/15 9-17 * * 1-5", "Asia/Kolkata", "*/15 4-11 * * 1-5", 0),
        ("0 1 15 * *", "Asia/Tokyo", "0 16 14 * *", 0),
        ("0 1 31 * *", "Asia/Tokyo", "0 16 30 1,3,5,7-8,10,12 *", 0),
        ("@monthly", "Asia/Tokyo", "0 15 28 * *", 3 * 86400),
        ("@yearly", "Asia/Tokyo", "0 15 31 12 *", 0),
        ("0 0 13 * 5", "UTC", "0 0 * * 5", 0),
        ("@every 20m", "Asia/Kolkata", "*/20 * * * *", 0),
        ("@every 90m", "UTC", "0 */3 * * *", 0),
        ("0 6 L * *", "UTC", "0 6 28 * *", 3 * 86400),
        ("0 6 1,L * *", "UTC", "0 6 1 * *", 0),
        ("0 6 1-7 * +fri", "UTC", "0 6 1 * *", 6 * 86400),
        ("0 6 31W * *", "UTC", "0 6 29 1,3,5,7-8,10,12 *", 2 * 86400),
    ],
)
def test_schedules_in_utc(server, schedule, zone, expected, slack):
    assert expectation(server, schedule=schedule, zone=zone) == (expected, slack + 60)


@pytest.mark.parametrize("schedule", ["@reboot", "@300", "@every 7m", "0 0 13 * +fri"])
def test_schedules_that_five_fields_cannot_hold(server, schedule):
    assert expectation(server, schedule=schedule) == (None, 0)
    assert expectation(server, schedule=schedule, CRON_GRACE="10m") == (None, 600)


def test_cron_grace_replaces_the_usual_duration(server):
    assert expectation(server, zone="Europe/Berlin", usual=900, CRON_GRACE="5m") == ("0 8 * * *", 3900)


def test_no_expected_time_goes_without_a_start(server, crontimer):
    def starts(schedule, zone, n):
        found = crontimer.json("next", schedule, "--zone", zone, "-n", n)
        return [datetime.fromisoformat(start["utc"]).timestamp() for start in found]

    choose = random.Random(1).choice
    zones = ["America/New_York", "Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe", "Pacific/Auckland"]
    compared = 0
    for _ in range(100):
        plain = ["* * *", "* * 1-5", "* * 0", "1 * *", "1,15 * *", "29-31 * *", "* 2,3 *", "1 3,6 *", "13 * 5"]
        days = choose([*plain, "L * *", "LW * *", "1W * *", "L-3W 2,3 *", "* * 5L", "1-7 * +fri", "1 * 0L"])
        schedule, zone = f"{choose(['0', '10,50'])} {choose(['0', '2', '1,23', '*/8', '22'])} {days}", choose(zones)
        fields, grace = expectation(server, schedule=schedule, zone=zone)
        assert fields, (schedule, zone)

        real = starts(schedule, zone, 2300)
        horizon = datetime.now().timestamp() + 360 * 86400
        for due in starts(fields, "UTC", 2300):
            if due < horizon:
                assert real[bisect.bisect_left(real, due)] <= due + grace - 60, (schedule, zone, fields, due)
                compared += 1
    assert compared > 5000
