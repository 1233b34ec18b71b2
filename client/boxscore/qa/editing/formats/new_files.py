"""Chooses where the file for a new image goes, in a format that has a file for each image."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from posixpath import basename, commonpath, dirname, join

from boxscore.parsing.files import IMAGE_SUFFIX
from boxscore.qa.alignment.images.names import distinguishing_folders
from boxscore.qa.editing.changes import Edit, NewImage
from boxscore.qa.formats.file_names import file_stems
from boxscore.qa.formats.registry import is_side_file


def name_new_files(job: Edit, files: Sequence[str], suffix: str) -> dict[NewImage, str]:
    """Returns a path within the set for each image that it lacks, beside its other `files`.

    No name can lead out of the set. A change whose image gets no file is given an obstacle.
    """
    changes = [(one, one.image) for one in job.changes if isinstance(one.image, NewImage)]
    if not changes:
        return {}
    images = list(dict.fromkeys(image for _, image in changes))
    stems = [_safe(image.name) for image in images]
    uses = Counter([*stems, *(basename(name)[: -len(suffix)] for name in files)])
    folders = _Folders(files, job.source.files(""))
    taken = set(map(str.casefold, job.source.files(suffix)))
    paths, obstacles = {}, {}
    for image, stem in zip(images, stems, strict=True):
        folder = folders.choose(image.name, is_unique=uses[stem] == 1)
        path = join(folder or "", stem + suffix)
        if not job.source.is_folder:
            obstacles[image] = "the set is the file of one other image"
        elif folder is None:
            obstacles[image] = "the set lacks the image, and nothing says which folder it is in"
        elif path.casefold() in taken or is_side_file(path):
            obstacles[image] = "the set lacks the image, and the name for its file is taken"
        else:
            taken.add(path.casefold())
            paths[image] = path
    for change, image in changes:
        change.obstacle = obstacles.get(image)
    return paths


class _Folders:
    """The folders in which a set keeps its annotation files."""

    def __init__(self, files: Sequence[str], everything: Sequence[str]) -> None:
        """Takes the paths of the annotation files, and those of all files in the set."""
        self._all = [folder for folder, _ in Counter(map(dirname, files)).most_common()]
        self._known = {distinguishing_folders(one): one for one in reversed(self._all)}
        self._pictures: dict[str, list[str]] = defaultdict(list)
        for path in filter(IMAGE_SUFFIX.search, everything):
            self._pictures[_safe(path)].append(path)

    def choose(self, name: str, is_unique: bool) -> str | None:
        """Returns the folder for an image's annotations, or None if it could be any of several.

        `is_unique` says that no other image has its stem, so that it needs no folder of its own.
        """
        known = self._known
        # YOLO has no file for an image without objects, but the picture shows its split.
        if is_unique and len(pictures := self._pictures.get(_safe(name), [])) == 1:
            name = pictures[0]
        parts = distinguishing_folders(dirname(name.replace("\\", "/")))
        for start in range(len(parts) + is_unique):
            if parts[start:] in known:
                return known[parts[start:]]
        if not parts:
            return known[()] if () in known else self._all[0] if len(known) == 1 else None
        root = commonpath(self._all) if len(known) > 1 or () in known else dirname(self._all[0])
        return join(root, *map(_safe, parts))


def _safe(name: str) -> str:
    """Returns the last part of a path without an image's extension, as a name for any system."""
    return file_stems([name.replace("\\", "/")], [""])[0][0]
