"""Decodes JSON into typed values, with errors that say where the fault is."""

import codecs
import json
import re
from typing import TypeVar

import msgspec

from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text

T = TypeVar("T")


def without_bom(data: bytes) -> bytes:
    """Removes the UTF-8 byte order mark with which some editors start a file."""
    return data.removeprefix(codecs.BOM_UTF8)


def is_array(data: bytes) -> bool:
    """Tests whether a JSON document is an array, by its first character after any white space."""
    return bool(re.match(rb"\s*\[", data))


def decode(data: bytes, schema: type[T], place: str) -> T:
    """Decodes JSON as the type `schema`, or raises an AnnotationError that starts with `place`.

    Types are loose: "12" passes for a number, and 1 for true. NaN and Infinity are accepted.
    """
    try:
        try:
            return msgspec.json.decode(data, type=schema, strict=False)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeDecodeError):
            # Python's parser takes the NaN that models write, and finds the line of a real fault.
            document = json.loads(decode_text(data, place), parse_constant=str)
            return msgspec.json.decode(json.dumps(document), type=schema, strict=False)
    except json.JSONDecodeError as error:
        raise AnnotationError(
            f"{place}, line {error.lineno}, column {error.colno}: broken JSON: {error.msg}"
        ) from None
    except RecursionError:
        raise AnnotationError(f"{place}: the JSON is nested too deeply") from None
    except AnnotationError:
        raise
    except ValueError as error:
        raise AnnotationError(f"{place}: {error}") from None
