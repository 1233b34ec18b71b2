"""Brings two annotation sets onto the same images, classes and coordinates."""

from boxscore.qa.alignment.joining import UNLISTED_IMAGES, align
from boxscore.qa.alignment.result import Alignment, Side

__all__ = ["UNLISTED_IMAGES", "Alignment", "Side", "align"]
