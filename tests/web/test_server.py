"""Who gets in, and what they can reach, on the real server."""

import http.client
import json
from contextlib import closing

import psutil
import pytest

from joulecast.data.finder.cells.workbooks import LIMITS

SOCKET = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
SOCKET["Sec-WebSocket-Key"] = "dGhlIHNhbXBsZSBub25jZQ=="


def ask(server, path, method="GET", body=None, headers=None):
    """With the token, unless other headers are given."""
    headers = signed(server) if headers is None else headers
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def signed(server):
    return {"Authorization": f"token {server.token}"}


def new_study(server):
    return "/api/studies/" + json.loads(ask(server, "/api/studies", "POST")[1])["name"]


@pytest.mark.parametrize("path", ["/", "/main.js", "/api/start", "/?token=", "/?token=%C3%A9", "/nothing"])
def test_nothing_is_served_without_the_token(server, path):
    assert ask(server, path, headers={})[0] == 401
    assert ask(server, path, headers={"Cookie": f"joulecast-{server.port}=0"})[0] == 401


def test_the_address_sets_a_cookie_that_only_the_apps_own_page_can_use(server):
    status, _, headers = ask(server, f"/?token={server.token}", headers={})
    assert status == 200
    assert "HttpOnly" in headers["Set-Cookie"]
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    cookie = {"Cookie": headers["Set-Cookie"].partition(";")[0]}
    assert ask(server, "/api/start", headers=cookie | {"Sec-Fetch-Site": "same-origin"})[0] == 200
    assert ask(server, "/api/start", headers=cookie | {"Sec-Fetch-Site": "same-site"})[0] == 401


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "http://127.0.0.1:1"}, SOCKET],
)
def test_the_token_does_not_help_another_host_or_origin_or_a_socket(server, headers):
    assert ask(server, "/api/start", headers=signed(server) | headers)[0] == 403


def test_it_listens_on_loopback_alone(server):
    (process,) = [each for each in psutil.Process().children() if "--no-browser" in each.cmdline()]
    listening = [each.laddr for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", server.port)]


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    headers = signed(server) | {"Content-Length": str(LIMITS["bytes"] + 1)}
    status, said, _ = ask(server, f"{new_study(server)}/files/big.csv", "PUT", headers=headers)
    assert (status, "big.csv is too large" in said) == (413, True)


@pytest.mark.parametrize("body", [b'{"title": "Ch', '{"title": "Türkiye"}'.encode("cp1252"), b"[]"])
def test_a_document_that_is_no_json_object_is_a_bad_request(server, body):
    assert ask(server, new_study(server), "PUT", body)[0] == 400


def test_a_file_is_replaced_only_when_that_is_asked_for(server):
    file = f"{new_study(server)}/files/my.csv"
    assert [ask(server, file, "PUT", text)[0] for text in ("first", "second")] == [200, 409]
    assert ask(server, file)[1] == "first"
    ask(server, f"{file}?replace", "PUT", "second")
    assert ask(server, file)[1] == "second"


def test_only_a_studys_own_files_can_be_fetched(server):
    study = new_study(server)
    (server.folder / "private.csv").write_text("private")
    for path in (
        "files/../../../private.csv",
        "files/..%2F..%2F..%2Fprivate.csv",
        server.folder / "private.csv",
    ):
        assert ask(server, f"{study}/{path}")[0] == 404
