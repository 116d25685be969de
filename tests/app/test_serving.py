import http.client
import urllib.parse

import pytest

pytestmark = pytest.mark.xdist_group("server")


def ask(server, path="/", **headers):
    connection = http.client.HTTPConnection(urllib.parse.urlsplit(server.address).netloc, timeout=60)
    connection.request(
        "GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()}
    )
    response = connection.getresponse()
    connection.close()
    return response


def upgrade(server, origin):
    key = "dGVuIGJ5dGVzICsgc2l4IQ=="
    handshake = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
    return ask(server, "/websocket/", Origin=origin, Sec_WebSocket_Key=key, **handshake).status


def test_only_its_own_pages_are_served(server):
    assert "default-src 'self'" in ask(server).getheader("Content-Security-Policy")
    assert upgrade(server, server.address.rstrip("/")) == 101
    for origin in "http://example.invalid", "http://127.0.0.1:1", "null":
        assert upgrade(server, origin) == 403
        assert ask(server, Origin=origin).status == 403
    assert ask(server, Host="example.invalid").status == 403


def test_it_listens_on_loopback_only(monkeypatch, run):
    uvicorn = pytest.importorskip("uvicorn")
    seen = []
    monkeypatch.setattr(
        uvicorn.Server, "run", lambda _, sockets: seen.extend(s.getsockname() for s in sockets)
    )
    outcome = run("app", "--no-browser")
    ((host, port),) = seen
    assert host == "127.0.0.1"
    assert f"http://127.0.0.1:{port}/" in outcome.err


def test_a_busy_port_is_explained(server, run):
    outcome = run("app", "--no-browser", "--port", urllib.parse.urlsplit(server.address).port)
    assert outcome.code == 2
    assert "Cannot use port" in outcome.err
