"""Where an image is in the labeling tool that exported it."""

from typing import NamedTuple

import msgspec


class Controls(NamedTuple):
    """The names of tags in a Label Studio labeling config. The defaults are its own template's."""

    image: str = "image"
    """The tag that shows the image."""
    box: str = "label"
    """The control that draws boxes."""
    kind: str = "rectanglelabels"
    """The type of that control: "rectanglelabels", or with no class "rectangle" or
    "videorectangle"."""
    labels: str | None = None
    """The control that gives a plain rectangle its class."""


class StudioTask(msgspec.Struct, frozen=True, gc=False):
    """The Label Studio task that shows an image."""

    id: int | str
    """Label Studio's id of the task."""
    controls: Controls = Controls()
    """The names in the labeling config under which boxes are drawn on this image."""
    item: int | None = None
    """The image's index, if the task shows a list of images."""
    frame: int | None = None
    """The frame's number, from 1, if the task shows a video."""


class CvatFrame(msgspec.Struct, frozen=True, gc=False):
    """The number by which a CVAT task knows an image."""

    id: int
