"""Typed decoding of JSON, with errors that name the place."""

import codecs
import json
import re
from typing import TypeVar

import msgspec

from boxscore.errors import AnnotationError
from boxscore.parsing.files import decode_text

T = TypeVar("T")


def without_bom(data: bytes) -> bytes:
    return data.removeprefix(codecs.BOM_UTF8)


def is_array(data: bytes) -> bool:
    return bool(re.match(rb"\s*\[", data))


def decode(data: bytes, schema: type[T], place: str) -> T:
    """Decode with loose types: "12" is a number, and 1 is true."""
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
