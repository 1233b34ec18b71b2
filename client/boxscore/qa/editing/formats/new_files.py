"""Chooses where the file for a new image goes, in a format that has a file for each image."""

from collections import Counter
from collections.abc import Sequence
from posixpath import commonpath, dirname, join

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
    folders = [folder for folder, _ in Counter(map(dirname, files)).most_common()]
    known = {distinguishing_folders(folder): folder for folder in reversed(folders)}
    images = list(dict.fromkeys(image for _, image in changes))
    stems = [file_stems([image.name], [""])[0][0] for image in images]
    uses = Counter([*stems, *(name.rpartition("/")[2][: -len(suffix)] for name in files)])
    taken, paths = set(map(str.casefold, job.source.files(suffix))), {}
    for image, stem in zip(images, stems, strict=True):
        parts = distinguishing_folders(dirname(image.name.replace("\\", "/")))
        ends = (parts[at:] for at in range(len(parts) + (uses[stem] == 1)))
        folder = next((known[end] for end in ends if end in known), None)
        if folder is None and len(known) == 1 and not parts:
            folder = folders[0]
        elif folder is None:
            root = commonpath(folders) if len(known) > 1 or () in known else dirname(folders[0])
            folder = join(root, *(file_stems([part], [""])[0][0] for part in parts))
        path = join(folder, stem + suffix)
        if job.source.is_folder and path.casefold() not in taken and not is_side_file(path):
            taken.add(path.casefold())
            paths[image] = path
    for change, image in changes:
        if image not in paths:
            change.obstacle = (
                "the set lacks the image, and the name for its file is taken"
                if job.source.is_folder
                else "the set is the file of one other image"
            )
    return paths
