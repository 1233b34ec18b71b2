"""The calls that the page writes out, run as a user would run them."""

import json
import os
import ssl
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.servers import Server

TOKEN = "open-$esame"
SDK_ALONE = "import sys; sys.modules.update(numba=None, scipy=None, boxscore_server=None)"
REPORT = """
import json
lists = lambda arrays: {name: array.tolist() for name, array in arrays.items()}
print(json.dumps([lists(result.scores), lists(result.losses), result.grades.tolist()]))
"""


def run(command, variables, text=None):
    env = {name: value for name, value in os.environ.items() if name != "BOXSCORE_TOKEN"}
    return subprocess.run(command, input=text, env=env | variables, capture_output=True, text=True)


def assert_curl_agrees(page, program, **variables):
    program("curl")
    page.assert_shows(**json.loads(run(["sh"], variables, page.tab.text_content("#curl")).stdout))


def assert_python_agrees(page, service, save, **variables):
    """Both pasted at a prompt and saved as a file."""
    expect(page.tab.locator("#python")).to_contain_text(f'"{service.address}"')
    code = f"{SDK_ALONE}\n{page.tab.text_content('#python')}{REPORT}"
    for argument, pasted in (("-i", code), (save("call.py", code), None)):
        done = run([sys.executable, argument], variables, pasted)
        assert (done.returncode, "Error" in done.stderr) == (0, False), done.stderr
        page.assert_shows(*json.loads(done.stdout.splitlines()[-1]))


@pytest.fixture
def guarded(tmp_path, program):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=boxscore"
    command = [program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    flags = f"--tls-cert={tmp_path}/cert.pem", f"--tls-key={tmp_path}/key.pem", f"--token={TOKEN}"
    with Server(*flags, ssl=ssl.create_default_context(cafile=tmp_path / "cert.pem")) as service:
        yield service


def test_the_shown_calls_give_the_shown_numbers(page, server, program, save):
    for case in [
        ("xyxy", [-0.5, 1e-7, 1280, 720], ["+2000", "010", "3e3", "40."]),
        ("cxcywhr", [0, 0, 12, 4, 30], [1, 0, 12, 4, 0]),
    ]:
        assert_curl_agrees(page.enter(*case), program)
        assert_python_agrees(page, server, save)


def test_with_a_token_and_tls(visit, guarded, program, save, tmp_path):
    page = visit(guarded.url, ignore_https_errors=True)
    page.tab.fill("#token", TOKEN)
    page.tab.press("#token", "Enter")
    setting = page.settled().tab.inner_text("#export")
    assert TOKEN not in page.tab.inner_text("#calls")

    unset = run(["sh"], {}, page.tab.text_content("#curl"))
    assert (unset.stdout, "export BOXSCORE_TOKEN=" in unset.stderr) == ("", True)
    token = run(["sh"], {}, f"{setting.replace('your-token', TOKEN)}; printenv BOXSCORE_TOKEN")
    variables = {"BOXSCORE_TOKEN": token.stdout.strip()}
    authority = str(tmp_path / "cert.pem")
    assert_curl_agrees(page, program, CURL_CA_BUNDLE=authority, **variables)
    variables["GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"] = authority
    assert_python_agrees(page, guarded, save, **variables)


def test_the_address_can_be_corrected_behind_a_proxy(page):
    page.tab.route("**/grpc.json", lambda route: route.fulfill(status=404, body="Not Found"))
    page.tab.reload()
    expect(page.tab.locator("#listening")).to_contain_text("check this address")
    page.tab.get_by_label("gRPC address").fill('a"b:443')
    page.tab.get_by_label("TLS").check()
    expect(page.tab.locator("#python")).to_contain_text(r'Client( "a\"b:443", tls=True,')


def test_copy(visit, server):
    page = visit(server.url, permissions=["clipboard-read", "clipboard-write"])
    button = page.tab.locator("[data-copies=python]")
    button.click()
    expect(button).to_have_text("Copied")
    assert page.tab.evaluate("navigator.clipboard.readText()") == page.tab.text_content("#python")
    page.fields("pred").first.clear()
    expect(button).to_be_disabled()
