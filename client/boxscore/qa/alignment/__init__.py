"""Brings two sets of annotations onto the same images, classes and coordinates."""

from boxscore.qa.alignment.options import UNLISTED_IMAGES, JoinOptions
from boxscore.qa.alignment.result import Alignment, Side

__all__ = ["UNLISTED_IMAGES", "Alignment", "JoinOptions", "Side"]
