"""Copies a folder or a zip archive, whole or not at all, with some files replaced or added."""

import os
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from copy import copy
from pathlib import Path, PurePosixPath

from boxscore.core.types import Progress
from boxscore.errors import AnnotationError
from boxscore.output.files import whole_file, whole_folder
from boxscore.parsing.archives import Archive, locate
from boxscore.parsing.files import list_files, read_bytes


def write_copy(
    folder: Path, contents: Mapping[str, bytes], output: Path, progress: Progress | None = None
) -> None:
    """Copies a folder to a folder, or an archive to an archive.

    `contents` holds the files to replace or add, by their paths within the folder.
    """
    for name in contents:
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise AnnotationError(f"{name!r} would lie outside {output}")
    report = progress or (lambda done, total: None)
    inside = locate(folder)
    if inside and inside[0].path == folder:
        _copy_archive(inside[0], contents, output, report)
        return
    with whole_folder(output) as draft:
        kept = list_files(folder) if inside else _lay_out(folder, draft, contents)
        names = list(dict.fromkeys([*kept, *contents]))
        for done, name in enumerate(names, 1):
            path = draft / name
            if inside or name in contents:
                path.parent.mkdir(parents=True, exist_ok=True)
                # "x" refuses a link, which could lead back to the input.
                with path.open("xb") as file:
                    file.write(contents[name] if name in contents else read_bytes(folder / name))
            else:
                shutil.copy2(folder / name, path)
            report(done, len(names))


def _lay_out(folder: Path, draft: Path, contents: Mapping[str, bytes]) -> list[str]:
    """Makes a folder's subfolders and links in the draft, and lists the files that are left.

    A link stays a link, as it may lead to many images, unless a changed file lies behind it.
    """
    changed = {str(part) for name in contents for part in (name, *PurePosixPath(name).parents)}
    root, files, prefixes = folder.resolve(), [], [""]
    while prefixes:
        prefix = prefixes.pop()
        for entry in list(os.scandir(folder / prefix)):
            name = prefix + entry.name
            if entry.is_symlink() and name not in changed:
                target = Path(os.path.realpath(entry.path))
                if target.is_relative_to(root):
                    target = Path(os.path.relpath(target, (root / name).parent))
                (draft / name).symlink_to(target)
            elif entry.is_dir():
                (draft / name).mkdir()
                prefixes.append(f"{name}/")
            elif entry.is_file():
                files.append(name)
    return files


def _copy_archive(
    archive: Archive, contents: Mapping[str, bytes], output: Path, report: Progress
) -> None:
    """Writes an archive whose entries keep their order, names, dates and kind of packing."""
    if not contents:
        with whole_file(output, "utf-8") as file, archive.path.open("rb") as original:
            shutil.copyfileobj(original, file.buffer)
        return
    if not archive.has_utf8_names:
        raise AnnotationError(f"{archive.path}: its names are not UTF-8; unpack it first")
    replaced = {
        archive.members[name]: contents[name] for name in contents if name in archive.members
    }
    name, model = next(iter(archive.members.items()))
    top, entries = model.filename[: -len(name)], archive.file.infolist()
    with whole_file(output, "utf-8") as file, zipfile.ZipFile(file.buffer, "w") as written:
        written.comment = archive.file.comment
        for done, entry in enumerate(entries, 1):
            if entry in replaced:
                written.writestr(copy(entry), replaced[entry])
            else:
                _copy_entry(archive, entry, written)
            report(done, len(entries))
        for name in sorted(contents.keys() - archive.members.keys()):
            written.writestr(top + name, contents[name], model.compress_type)


def _copy_entry(archive: Archive, entry: zipfile.ZipInfo, written: zipfile.ZipFile) -> None:
    """Copies one entry to another archive, without holding all of it in memory."""
    try:
        with archive.file.open(entry) as old, written.open(copy(entry), "w") as new:
            shutil.copyfileobj(old, new)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise AnnotationError(f"{archive.path}/{entry.filename}: {error}") from None
