"""The bearer token check of both fronts."""

import hashlib
import hmac

from boxscore.errors import AuthenticationError


def require_token(token: str, authorization: str) -> None:
    """Raises `AuthenticationError` unless the `authorization` header is "Bearer " and the token."""
    scheme, _, offered = authorization.partition(" ")
    # Digests have one length, so the comparison does not reveal the token's.
    matches = hmac.compare_digest(_digest(offered.strip()), _digest(token))
    if not (matches and scheme.lower() == "bearer"):
        raise AuthenticationError(
            "the bearer token is missing or wrong; pass token= to the SDK or --token to the "
            "command, or send the header 'authorization: Bearer TOKEN'"
        )


def _digest(text: str) -> bytes:
    """Returns the SHA-256 hash of the text."""
    return hashlib.sha256(text.encode(errors="replace")).digest()
