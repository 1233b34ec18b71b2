"""Attributes: the named values that a box or an image has besides its place and class."""

from boxscore.qa.model.columns import FLAGS


def as_flag(value: object) -> bool | None:
    """Reads a value such as 1, "true" or "no" as a flag. Returns None if it is none."""
    return FLAGS.get(str(value).strip().lower()) if value not in ("", -1, "-1") else None


def flag_or_text(text: str) -> bool | str:
    """Reads "true" and "false" as flags, and leaves any other text as it is."""
    return {"true": True, "false": False}.get(text.lower(), text)


def integer_or_text(text: str) -> int | str:
    """Reads an id as an integer if that changes nothing, so that "7" is 7 and "007" stays text."""
    is_plain = text.isascii() and text.isdecimal() and len(text) < 19 and text == str(int(text))
    return int(text) if is_plain else text


def track_id_of(value: object) -> int | str | None:
    """Reads a track id from a number or text. Tools write −1 or "" for a box in no track."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, int | str) and value not in ("", "-1", -1) else None


def track_id_of_text(value: object) -> int | str | None:
    """Reads a track id from a file that holds only text, in which "7" is the number 7."""
    return track_id_of(integer_or_text(str(value)))
