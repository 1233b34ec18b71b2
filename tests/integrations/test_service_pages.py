"""Runs the commands and the JSON requests in the pages on scoring and on the service."""

import json
import re

import pytest
import requests

from tests.integrations.test_snippets import shell
from tests.servers import ROOT

BLOCK = r"```{}\n([^`]*)```"


def page(name):
    return (ROOT / "docs" / name).read_text()


def shown_part(reply, shown):
    """Returns the reply without the fields that the page leaves out, at any depth."""
    if isinstance(reply, dict) and isinstance(shown, dict):
        return {key: shown_part(reply[key], shown[key]) for key in shown}
    if isinstance(reply, list) and isinstance(shown, list):
        return [shown_part(*both) for both in zip(reply, shown, strict=True)]
    return reply


def test_each_request_of_the_api_page_gets_the_reply_that_follows_it(server):
    text = page("reference/api.md")
    blocks = list(re.finditer(BLOCK.format("json"), text))
    assert blocks
    for request, shown in zip(blocks[::2], blocks[1::2], strict=True):
        route = re.findall(r"`POST (/v1/[\w-]+)`", text[: request.start()])[-1]
        reply = requests.post(server.url + route, json=json.loads(request[1]), timeout=30).json()
        assert shown_part(reply, json.loads(shown[1])) == json.loads(shown[1])


def test_the_scoring_guides_commands_print_what_it_shows(tmp_path):
    text = page("guides/scoring.md").partition("## Score from the command line")[2]
    (tmp_path / "pairs.csv").write_text(re.search(BLOCK.format("csv"), text)[1])
    printed = [shell(command, tmp_path) for command in re.findall(BLOCK.format("sh"), text)]
    assert len(printed) == 2
    assert printed == re.findall(BLOCK.format("text"), text)


@pytest.mark.parametrize(
    ("name", "language", "read"),
    [("guides/deployment.md", "json", json.loads), ("reference/operations.md", "text", str)],
)
def test_the_opening_curl_call(name, language, read, program, server, tmp_path):
    program("curl")
    call = re.search(r"```sh\n(curl [^`]*)```\n\n" + BLOCK.format(language), page(name))
    printed = shell(call[1].replace("http://localhost:8051", server.url), tmp_path)
    assert read(printed) == read(call[2])
