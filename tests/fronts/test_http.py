"""HTTP/1.1 as clients really speak it, and which pages may call."""

import gzip
import json
import socket
import time
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import HTTPResponse

import pytest

from boxscore import Client
from tests.servers import Server


def body(width=8):
    sides = {"pred": [0, 0, width, 16], "target": [0, 0, 16, 16]}
    return json.dumps({"format": "xyxy", **sides}).encode()


def post(content, *headers, version="1.1"):
    lines = [
        f"POST /v1/score HTTP/{version}",
        "Host: a",
        f"Content-Length: {len(content)}",
        *headers,
    ]
    return "\r\n".join([*lines, "", ""]).encode() + content


class Conversation:
    def __init__(self, connection):
        self.send, self.file = connection.sendall, connection.makefile("rb", buffering=0)

    def makefile(self, _):
        return open(self.file.fileno(), "rb", buffering=0, closefd=False)

    def reply(self, method=None):
        reply = HTTPResponse(self, method=method)
        reply.begin()
        return reply.status, b"".join(iter(lambda: reply.read(1 << 16), b""))

    def iou(self):
        status, content = self.reply()
        assert status == 200, content
        return json.loads(content)["scores"]["iou"][0]


@pytest.fixture
def talk(server):
    with socket.create_connection(("127.0.0.1", server.http_port)) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        conversation = Conversation(connection)
        with conversation.file:
            yield conversation


def test_requests_sent_ahead_are_answered_in_order(talk):
    each = [
        post(body(n % 16 + 1)) + post(b"{") + b"HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"
        for n in range(200)
    ]
    talk.send(b"".join(each))
    for n in range(200):
        assert talk.iou() == (n % 16 + 1) / 16
        assert talk.reply()[0] == 400
        assert talk.reply("HEAD") == (200, b"")


def test_a_request_may_come_a_byte_at_a_time(talk):
    for byte in post(body()) * 2:
        talk.send(bytes([byte]))
    assert [talk.iou(), talk.iou()] == [0.5, 0.5]


def test_a_body_in_chunks_with_a_trailer(talk):
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body()[:9], body()[9:]))
    talk.send(b"POST /v1/score HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks)
    talk.send(b"0\r\nOrigin: http://a.example\r\n\r\n" + post(body(4)))
    assert [talk.iou(), talk.iou()] == [0.5, 0.25]


def test_a_caller_that_waits_for_leave_to_send_its_body(talk):
    talk.send(post(body(), "Expect: 100-continue").removesuffix(body()))
    assert talk.file.read(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
    talk.send(body())
    assert talk.iou() == 0.5


def test_a_refusal_in_place_of_that_leave_ends_the_connection(talk):
    talk.send(post(body(), "Expect: 100-continue", "Origin: http://a.example").removesuffix(body()))
    assert talk.file.read(999).startswith(b"HTTP/1.1 403 Forbidden\r\nConnection: close")


def test_what_comes_before_garbage_is_answered(talk):
    talk.send(post(body()) + post(body(4)) + b"\0")
    assert [talk.iou(), talk.iou(), talk.reply()[0]] == [0.5, 0.25, 400]


def test_a_whole_url_and_compressed_bodies(talk):
    talk.send(post(body()).replace(b"/v1", b"http://localhost:8051/v1"))
    talk.send(post(gzip.compress(body(4)), "Content-Encoding: gzip"))
    talk.send(post(zlib.compress(body(2)), "Content-Encoding: deflate"))
    assert [talk.iou() for _ in range(3)] == [0.5, 0.25, 0.125]


def test_an_offer_of_http2_is_declined(talk):
    offer = "Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAEAAEAA"
    talk.send(post(body(), *offer) * 600 + post(body(4)))
    assert [talk.iou() for _ in range(601)] == [0.5] * 600 + [0.25]


CHUNKED_1_0 = b"\r\n".join(
    [b"POST /v1/score HTTP/1.0", b"Connection: keep-alive", b"Transfer-Encoding: chunked", b"",
     b"%x" % len(body()), body(), b"0", b"", b""]
)  # fmt: skip


def test_http_1_0_needs_no_host_and_gets_no_100_continue(talk):
    talk.send(post(body(), "Expect: 100-continue", version="1.0").replace(b"Host: a\r\n", b""))
    assert talk.file.read(12) == b"HTTP/1.1 200"


@pytest.mark.parametrize("path", ["/healthz", "/nowhere"])
def test_a_reply_gives_the_date(server, path):
    before = int(time.time())
    date = parsedate_to_datetime(server.http(path)[2]["Date"])
    assert before <= date.timestamp() <= time.time()


def test_a_repeated_header_counts_with_all_its_values(talk):
    talk.send(post(body(), "Origin: http://a.example", "Origin: http://a"))
    assert talk.reply()[0] == 403


@pytest.mark.parametrize(
    "last", [post(body(), version="1.0"), post(body(), "Connection: close"), CHUNKED_1_0]
)
def test_a_last_request_closes_the_connection(talk, last):
    talk.send(last)
    assert talk.iou() == 0.5
    assert talk.file.read(1) == b""


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        (b"GET /nowhere HTTP/1.1\r\nHost: a\r\n\r\n", 404, "/openapi.json"),
        (b"GET /v1/score HTTP/1.1\r\nHost: a\r\n\r\n", 405, "takes POST"),
        (b"DELETE /metrics HTTP/1.1\r\nHost: a\r\n\r\n", 405, "takes GET"),
        (b"\x16\x03\x01\x02\x00\x01", 400, "not a request of HTTP/1.1"),
        (post(body(), "Content-Length: 3"), 400, "not a request of HTTP/1.1"),
        (post(body(), "Transfer-Encoding: chunked"), 400, "not a request of HTTP/1.1"),
        (post(body(), "Content-Encoding: gzip"), 400, "cannot be decompressed"),
        (post(body(), "Content-Encoding: br"), 415, "must be gzip"),
        (post(body(), *["Content-Encoding: gzip"] * 2), 415, "must be gzip"),
        (post(gzip.compress(body())[:-4], "Content-Encoding: gzip"), 400, "cut off"),
        (post(body()).replace(b"Host: a\r\n", b""), 400, "one Host header"),
        (post(body(), "Host: b"), 400, "one Host header"),
        (post(body(), "Host: a", version="1.0"), 400, "one Host header"),
        (post(body(), *[f"{'a' * 1000}{n}:" for n in range(66)]), 431, "bytes of headers"),
        (post(body(), *["a: a"] * 33_000), 431, "bytes of headers"),
        (post(gzip.compress(bytes(17 << 20)), "Content-Encoding: gzip"), 413, "bytes of JSON"),
        (post(body(), "A: " + "a" * 66_000), 431, "bytes of headers"),
        (
            b"POST /v1/score HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999\r\n\r\n",
            413,
            "bytes of JSON",
        ),
        (b"GET / HTTP/1.1\r\nHost: a\r\nA: " + b"a" * 1_500_000, 431, "bytes of headers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_refusal_is_json_and_names_its_cause(talk, sent, status, cause):
    with suppress(ConnectionError):
        talk.send(sent)
    found, content = talk.reply()
    assert found == status
    assert cause in json.loads(content)["error"]["message"]


def test_the_ipv6_wildcard_takes_ipv4_on_both_ports():
    if not socket.has_dualstack_ipv6():
        pytest.skip("this machine has no IPv6")
    with Server("--host=::", "--allow-anonymous") as server, Client(server.address) as client:
        assert client.info().version
        assert server.http("/v1/score", body())[0] == 200


def status_for(server, origin, host=None):
    headers = {"Origin": origin} | ({"Host": host} if host else {})
    return server.http("/v1/score", body(), headers)[0]


def test_origins_add_up_and_a_refused_one_is_logged_once():
    flags = (
        "--cors-origins=http://A.example:80/",
        "--cors-origins=http://b.example,http://c.example",
    )
    with Server(*flags) as server:
        statuses = [status_for(server, f"http://{name}.example") for name in "abcdd"]
        assert statuses == [200, 200, 200, 403, 403]
        assert server.log.count("http://d.example") == 1


def test_an_origin_with_no_scheme_stops_the_start():
    server = Server("--cors-origins=localhost:3000")
    assert server.process.wait(30) == 2
    assert "as in http://localhost:3000" in server.log
    server.__exit__()


@pytest.mark.parametrize(
    ("host", "status"),
    [("rebound.example:8051", 403), ("localhost:8051", 200), ("10.0.0.5", 200), ("[::1]:80", 200)],
)
def test_a_name_that_a_stranger_could_own_is_not_taken_for_ours(server, host, status):
    assert status_for(server, f"http://{host}", host) == status


def test_a_browser_on_a_listed_origin_may_send_gzip_and_traceparent(server, browser):
    post_from_page = """async ([url, bytes]) => {
        const headers = {
            "Content-Type": "application/json",
            "Content-Encoding": "gzip",
            traceparent: `00-${"1".repeat(32)}-${"1".repeat(16)}-01`,
        };
        return (await fetch(url, {method: "POST", headers, body: new Uint8Array(bytes)})).json();
    }"""
    with Server(f"--cors-origins={server.url}") as other, browser.new_page() as page:
        page.goto(f"{server.url}/healthz")
        sent = [f"{other.url}/v1/score", list(gzip.compress(body()))]
        assert page.evaluate(post_from_page, sent)["scores"]["iou"] == [0.5]
