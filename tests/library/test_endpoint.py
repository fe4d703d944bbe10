"""The endpoint engine: its failures against a mock on loopback, and its texts against a real server."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from eliteplm.engines import Request, endpoint_engine, load_engine, plan_run
from eliteplm.errors import InputError
from tests.needs import need_model

KEY = "sk-planted-secret"
REQUESTS = [Request(str(number), f"text {number}") for number in range(6)]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((time.monotonic(), self.headers["Authorization"], body))
        prompt = body["messages"][-1]["content"]
        status, headers, content = self.server.script(prompt) or (
            200,
            {},
            {"choices": [{"message": {"content": prompt.upper()}}]},
        )
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mock(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.script = [], lambda prompt: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("ELITEPLM_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("ELITEPLM_ENDPOINT_KEY", KEY)
        monkeypatch.setattr(endpoint_engine, "_BACKOFF_SECONDS", 0)
        yield server
        server.shutdown()


def plan(model="remote", engine="endpoint", **settings):
    return plan_run(task="summarization", model=model, engine=engine, prompt="{source}", settings=settings)


def generate(plan, requests=REQUESTS):
    return {result.key: result for batch in load_engine(plan).generate(requests) for result in batch}


def test_no_more_requests_run_at_once_than_allowed_and_the_key_is_only_sent(mock, monkeypatch):
    monkeypatch.setenv("ELITEPLM_ENDPOINT_CONCURRENCY", "2")
    together, inside, most = threading.Barrier(2, timeout=20), [], []

    def script(prompt):
        inside.append(prompt)
        together.wait()
        most.append(len(inside))
        together.wait()
        inside.remove(prompt)

    mock.script = script
    assert generate(plan())["3"].text == "TEXT 3"
    assert set(most) == {2}
    assert {key for _, key, _ in mock.calls} == {f"Bearer {KEY}"}
    assert KEY not in json.dumps(asdict(plan()))


def test_retry_after_is_honoured(mock):
    mock.script = lambda prompt: (429, {"Retry-After": "1"}, {}) if len(mock.calls) == 1 else None
    assert generate(plan(), REQUESTS[:1])["0"].text == "TEXT 0"
    assert mock.calls[1][0] - mock.calls[0][0] >= 1


@pytest.mark.parametrize("status", [400, 500])
def test_one_refused_example_fails_alone(mock, status):
    mock.script = lambda prompt: (status, {}, {"error": f"too long, {KEY}"}) if prompt == "text 2" else None
    errors = {key: result.error for key, result in generate(plan()).items() if result.error}
    assert list(errors) == ["2"]
    assert "too long, [key]" in errors["2"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, {"error": KEY}), "refused the key"),
        ((503, {}, {}), "status 503"),
        ((400, {}, {}), "refuses every request"),
        ((200, {}, {"choices": "odd"}), "not a completion"),
        ((307, {"Location": "/elsewhere"}, {}), "status 307"),
    ],
)
def test_the_servers_own_fault_stops_the_run_and_is_not_held_against_the_model(mock, reply, message):
    mock.script = lambda prompt: reply
    with pytest.raises(InputError, match=message) as caught:
        next(load_engine(plan()).generate(REQUESTS))
    assert KEY not in str(caught.value)


def test_a_silent_server_times_out(mock, monkeypatch):
    monkeypatch.setenv("ELITEPLM_ENDPOINT_TIMEOUT", "1")
    monkeypatch.setattr(endpoint_engine, "_RETRIES", 0)
    mock.script = lambda prompt: time.sleep(2)
    with pytest.raises(InputError, match="no answer within 1 s"):
        generate(plan(), REQUESTS[:1])


def test_a_setting_that_it_cannot_honour_is_refused(mock):
    with pytest.raises(InputError, match="no setting num_beams"):
        plan(num_beams=4)


def test_a_real_server_gives_the_local_texts(monkeypatch, tmp_path):
    model = need_model("HuggingFaceTB/SmolLM2-135M-Instruct")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    requests = [Request("a", "Name the capital of France."), Request("b", "What do bees make?")]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.3)
            monkeypatch.setenv("ELITEPLM_ENDPOINT_URL", f"http://127.0.0.1:{port}/v1")
            remote = generate(plan(model, max_new_tokens=10), requests)
        finally:
            server.terminate()
    local = generate(plan(model, "transformers", max_new_tokens=10), requests)
    assert "Paris" in remote["a"].text
    assert {key: each.text for key, each in remote.items()} == {key: each.text for key, each in local.items()}


def test_a_passing_fault_is_not_stored_and_a_broken_off_text_is_a_failure(mock):
    aborted = (200, {}, {"choices": [{"message": {"content": "Half a te"}, "finish_reason": "abort"}]})
    faults = [aborted, (429, {"Retry-After": "0.5"}, {})]
    mock.script = lambda prompt: faults.pop() if faults else None
    assert generate(plan(), REQUESTS[:1])["0"].text == "TEXT 0"
    mock.script = lambda prompt: aborted if prompt == "text 0" else None
    assert "broke off" in generate(plan(), REQUESTS[:1])["0"].error


def test_a_key_that_comes_back_escaped_is_hidden_too(mock, monkeypatch):
    monkeypatch.setenv("ELITEPLM_ENDPOINT_KEY", "planted/secret")
    mock.script = lambda prompt: (404, {}, {"error": "planted%2Fsecret"})
    with pytest.raises(InputError, match=r"\[key]%2F\[key]"):
        generate(plan(), REQUESTS[:1])
