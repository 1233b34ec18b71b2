"""Checks, writes and announces the output files of the commands on annotations."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from boxscore.cli.annotation_options import option_group
from boxscore.cli.terminal import printable, progress_bar
from boxscore.errors import InvalidRequestError
from boxscore.output.files import check_output
from boxscore.qa.annotation_set import AnnotationSet
from boxscore.qa.report.review import TOOLS, Review, findings_content

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)
"""The click type of a file that a command writes."""


def _require_html(context: click.Context, _: click.Parameter, all_images: bool) -> bool:
    """Refuses --all-images without --html, before any work is done."""
    if all_images and not context.params.get("html"):
        raise click.UsageError("--all-images needs a page to write: add --html FILE")
    return all_images


html_options = option_group(
    click.option(
        "--html",
        type=OUTPUT,
        is_eager=True,  # So that it is known when --all-images is checked.
        help="Write the result as an HTML page. With --images, the boxes are drawn on thumbnails.",
    ),
    click.option(
        "--all-images",
        is_flag=True,
        callback=_require_html,
        help="Put every image on the page, clean ones too, in several linked files if need be.",
    ),
)
"""The options that write a result as a page."""

review_output_options = option_group(
    click.option(
        "--findings", type=OUTPUT, help="Write every finding to this .csv, .json or .parquet file."
    ),
    click.option(
        "--findings-as",
        type=click.Choice(list(TOOLS)),
        help="Write --findings as boxes that this labeling tool imports.",
    ),
    html_options,
    click.option(
        "--since",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="An earlier file of findings. Say what was fixed, what is still open and what is new.",
    ),
)
"""The options of `compare` and `check` that write the findings, and read earlier ones."""


def check_review_outputs(
    findings: Path | None,
    tool: str | None,
    html: Path | None,
    sets: Iterable[AnnotationSet],
    options: Mapping[str, Any],
) -> None:
    """Checks the paths of --findings and --html. `tool` is the value of --findings-as."""
    if tool and not findings:
        raise InvalidRequestError("--findings-as needs a file to write: add --findings FILE")
    check_outputs(
        [(findings_content(findings or "", tool), findings), ("HTML", html)], sets, options
    )


def check_outputs(
    outputs: Iterable[tuple[str, Path | None]],
    sets: Iterable[AnnotationSet],
    options: Mapping[str, Any],
) -> None:
    """Checks the output paths.

    Call it before matching, so that a mistyped path fails at once. Each output is its type of file,
    such as "CSV", and its path or None. A path may not be given twice, nor replace a file that
    `sets` or `options` were read from.
    """
    paths = [(content, path) for content, path in outputs if path]
    resolved = [os.path.realpath(path) for _, path in paths]
    for twice in (path for _, path in paths if resolved.count(os.path.realpath(path)) > 1):
        raise InvalidRequestError(f"{twice} would be overwritten; name another output file")
    named = map(options.get, ("classes", "rename_images", "rename_classes", "since"))
    inputs: list[str | Path] = [
        *(path for one in sets for path in one.files),
        *(one for one in named if isinstance(one, Path)),
    ]
    for content, path in paths:
        check_output(path, content, inputs)


def write_review_outputs(
    report: Review,
    findings: Path | None,
    tool: str | None,
    html: Path | None,
    images: Path | None,
    all_images: bool,
) -> None:
    """Writes the files of --findings and --html, if asked for, and names them on stderr.

    `tool` is the value of --findings-as, and `images` is the folder of image files.
    """
    notes = []
    if findings:
        with progress_bar("Writing the findings") as progress:
            notes = report.write_findings(findings, tool, progress=progress)
    write_html(report.write_html, html, images, all_images)
    announce(findings, html, notes=notes)


def write_html(
    write: Callable[..., None], path: Path | None, images: Path | None, all_images: bool
) -> None:
    """Calls a result's `write_html` with a progress bar, unless `path` is None."""
    if path:
        with progress_bar("Writing the page") as progress:
            write(path, images=images, all_images=all_images, progress=progress)


def announce(*written: Path | None, notes: Iterable[str] = ()) -> None:
    """Prints on stderr the paths that were written, skipping None, and then the notes."""
    for path in filter(None, written):
        click.echo(f"Wrote {printable(str(path))}", err=True)
    for note in notes:
        click.echo(f"Note: {printable(note)}", err=True)


def where_to_look(findings: Path | None, html: Path | None) -> str:
    """Returns a sentence that names the file with all findings, or the options that write one."""
    if written := html or findings:
        return f"See {written}."
    return "--findings and --html write them out."
