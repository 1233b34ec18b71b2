import asyncio
from functools import partial

import pytest

from deploy.image.relay import forward, local_address


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("http://localhost:8080", ("localhost", 8080)),
        (" http://LOCALHOST:8080/projects/3 ", ("localhost", 8080)),
        ("http://127.0.0.1", ("127.0.0.1", 80)),
        ("https://localhost/", ("localhost", 443)),
        ("https://localhost.example.com", None),
        ("http://localhost:port", None),
        ("", None),
    ],
)
def test_only_a_url_on_loopback_is_relayed(url, address):
    assert local_address(url) == address


async def reply_through_a_relay(folder, message):
    connect = partial(asyncio.open_unix_connection, folder / "tool")
    async with await asyncio.start_unix_server(partial(forward, connect), folder / "relay"):
        reader, writer = await asyncio.open_unix_connection(folder / "relay")
        writer.write(message)
        reply = await reader.read()
        writer.close()
        return reply


def test_a_large_reply_arrives_whole_before_the_connection_ends(tmp_path):
    async def repeat(reader, writer):
        writer.write(await reader.readline() * 1_000_000)
        writer.close()

    async def call():
        async with await asyncio.start_unix_server(repeat, tmp_path / "tool"):
            return await reply_through_a_relay(tmp_path, b"box\n")

    assert asyncio.run(call()) == b"box\n" * 1_000_000


def test_a_tool_that_is_down_ends_the_connection_and_is_logged(tmp_path, capsys):
    assert asyncio.run(reply_through_a_relay(tmp_path, b"")) == b""
    assert "cannot pass a connection on" in capsys.readouterr().err
