"""The command `boxscore watch`."""

import json
import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import ANNOTATIONS, Command, option_group
from boxscore.cli.connection import with_client
from boxscore.cli.gate import GATE_FAILED
from boxscore.cli.terminal import printable
from boxscore.core.options import number_between
from boxscore.core.wording import counted
from boxscore.errors import InvalidRequestError, require_extra
from boxscore.qa.jobs.inputs import CompareKeywords
from boxscore.qa.jobs.spec import read_spec
from boxscore.sdk.client import Client
from boxscore.watch.grading import DEFAULT_RULE, Grader
from boxscore.watch.project import Project

_SETTINGS = {"auto_envvar_prefix": "BOXSCORE_WATCH"}
"""Gives each flag that has no variable of its own one such as BOXSCORE_WATCH_METRICS_PORT."""


class _Rules(click.types.StringParamType):
    """The click type of a rule, of which one variable may hold several."""

    def split_envvar_value(self, rv: str) -> list[str]:
        """Splits after each rule's number, since a rule itself may hold spaces and commas."""
        return re.findall(r"\s*(.+?[<>=]\s*[^\s,;<>=]+|\S.*)[\s,;]*", rv)


class _Stopped(BaseException):
    """SIGTERM arrived. Like KeyboardInterrupt, it passes every `except Exception`."""


class _OneLine(logging.Formatter):
    """Keeps each entry of the log on one line, whatever annotators have typed."""

    def format(self, record: logging.LogRecord) -> str:
        """Returns the entry with its control characters escaped."""
        return printable(super().format(record))


def _option(*names: str, **settings: Any) -> Callable[[Command], Command]:
    """Makes an option whose help names its variable."""
    return click.option(*names, show_envvar=True, show_default=True, **settings)


def _watch_options(tool: str, prefix: str) -> Callable[[Command], Command]:
    """Makes the options that both tools have. `prefix` starts the tool's own variables."""
    return option_group(
        _option("--url", envvar=f"{prefix}_URL", required=True, help=f"The address of {tool}."),
        _option(
            "--project",
            envvar=f"{prefix}_PROJECT",
            type=click.IntRange(1),
            metavar="ID",
            help="The project's number. It is needed only if the token can see several.",
        ),
        _option(
            "--gold", type=ANNOTATIONS, help="Annotations to use in place of the ground truth."
        ),
        _option(
            "--spec",
            type=click.Path(exists=True, dir_okay=False, path_type=Path),
            help="A TOML file of options and rules, as for compare.",
        ),
        _option(
            "--require",
            type=_Rules(),
            multiple=True,
            metavar="RULE",
            help=f'What work must meet to pass, by default "{DEFAULT_RULE}". It can be repeated.',
        ),
        _option("--once", is_flag=True, help="Score what is there, print the totals, and exit."),
        _option(
            "--json",
            "as_json",
            envvar="BOXSCORE_WATCH_JSON",
            is_flag=True,
            help="Write the totals as JSON at the end.",
        ),
        _option(
            "--poll-seconds",
            default=1.0,
            callback=lambda _, option, value: number_between(0.01, 3600, value, option.opts[0]),
            help="How often to ask what has changed.",
        ),
        _option("--metrics-port", type=click.IntRange(0, 65535), help="Serve /metrics here."),
        _option("--metrics-host", default="127.0.0.1", help="The address that serves /metrics."),
    )


@click.group()
def watch() -> None:
    """Score work as it is saved in a labeling tool, and write the verdicts there.

    \b
    Examples:
      LABEL_STUDIO_API_KEY=... boxscore watch label-studio \\
          --url http://localhost:8080 --project 3 --gold gold.json --require "f1>=0.9"
      CVAT_ACCESS_TOKEN=... boxscore watch cvat \\
          --url https://cvat.example.com --project 7 --spec spec.toml
    """


@watch.command("label-studio", context_settings=_SETTINGS)
@_watch_options("Label Studio", "LABEL_STUDIO")
@with_client
def label_studio(url: str, project: int | None, **options: Any) -> None:
    """Score each annotation in Label Studio, and add columns to its task.

    The variable LABEL_STUDIO_API_KEY holds a personal access token or a legacy token.
    """
    require_extra("Watching Label Studio", "label-studio", "urllib3", "prometheus_client")
    from boxscore.watch.label_studio.api import TOKEN_VARIABLE, Api
    from boxscore.watch.label_studio.project import LabelStudioProject

    api = Api(url, os.environ.get(TOKEN_VARIABLE, ""), project)
    _run(lambda grader: LabelStudioProject(api, grader), **options)


@watch.command(context_settings=_SETTINGS)
@_watch_options("CVAT", "CVAT")
@_option("--open-issues", is_flag=True, help="Open an issue at each finding. This shows the gold.")
@_option("--accept", is_flag=True, help="Move a job that passes to acceptance.")
@_option("--reject", is_flag=True, help="Send a job that fails back to its annotator.")
@with_client
def cvat(
    url: str, project: int | None, open_issues: bool, accept: bool, reject: bool, **options: Any
) -> None:
    """Score each finished job in CVAT, and record its verdict in an issue.

    The variable CVAT_ACCESS_TOKEN holds a personal access token.
    """
    require_extra("Watching CVAT", "cvat", "cvat_sdk", "prometheus_client")
    from boxscore.watch.cvat.api import TOKEN_VARIABLE, Api
    from boxscore.watch.cvat.project import Actions, CvatProject

    api = Api(url, os.environ.get(TOKEN_VARIABLE, ""), project)
    _run(lambda grader: CvatProject(api, grader, Actions(open_issues, accept, reject)), **options)


def _run(
    make_project: Callable[[Grader], Project],
    client: Client,
    gold: Path | None,
    spec: Path | None,
    require: tuple[str, ...],
    once: bool,
    as_json: bool,
    poll_seconds: float,
    metrics_port: int | None,
    metrics_host: str,
) -> None:
    """Runs the loop until it ends or SIGTERM arrives, and prints the totals."""
    from prometheus_client import start_http_server

    from boxscore.watch.loop import Watcher
    from boxscore.watch.metrics import Totals

    keywords = read_spec(spec, CompareKeywords.__annotations__) if spec else {}
    keywords |= {"require": require} if require else {}
    totals, was_stopped = Totals(), True
    with _log_to_stderr() as log, _until_sigterm():
        project = make_project(Grader(client, keywords, gold))
        if metrics_port is not None:
            try:
                server, _ = start_http_server(metrics_port, metrics_host, totals.registry)
            except OSError as error:
                where = f"{metrics_host}:{metrics_port}"
                raise InvalidRequestError(f"cannot serve metrics on {where}: {error}") from None
            log.info("Serving /metrics on %s:%d.", metrics_host, server.server_port)
        Watcher(project, totals, poll_seconds).run(once)
        was_stopped = False
    counts = totals.statuses
    summary = (
        f"{counts['passed']:,} passed, {counts['failed']:,} failed, {counts['unreadable']:,} could "
        f"not be read, and {counts['no_gold']:,} had no gold. "
        f"Made {counted(totals.written, 'update')}."
    )
    click.echo(json.dumps(totals.as_dict(), indent=2) if as_json else summary)
    if once and was_stopped:
        sys.exit(128 + signal.SIGTERM)  # A pass that was cut short must not look like a good one.
    if once and keywords.get("require") and (counts["failed"] or counts["unreadable"]):
        sys.exit(GATE_FAILED)


@contextmanager
def _log_to_stderr() -> Iterator[logging.Logger]:
    """Shows the watcher's own log, and not that of the libraries, which may quote headers."""
    log, handler = logging.getLogger("boxscore.watch"), logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(levelname)s %(message)s"))
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield log
    finally:
        log.removeHandler(handler)


@contextmanager
def _until_sigterm() -> Iterator[None]:
    """Leaves the block at once on SIGTERM. That is safe anywhere, as the next start catches up."""

    def stop(*_: object) -> None:
        """Interrupts whatever the main thread is waiting for."""
        raise _Stopped

    earlier = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    except _Stopped:
        pass
    finally:
        signal.signal(signal.SIGTERM, earlier)
