"""The manifest: a JSON object that carries its format version and its own checksum."""

from typing import Any

import orjson
from xxhash import xxh3_64_hexdigest

from indexer.errors import IndexerError
from indexer.storage.arrays import damaged

FORMAT_VERSION = 2
VERSION_KEY = "bookcrawler_index"


def encode(manifest: dict[str, Any]) -> bytes:
    content = {VERSION_KEY: FORMAT_VERSION, **manifest}
    return _lines({**content, "checksum": _checksum(content)}, b"") + b"\n"


def decode(name: object, data: bytes) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = orjson.loads(data)
        version = manifest[VERSION_KEY] + 0  # TypeError unless it is a number
    except (ValueError, TypeError, KeyError):
        raise damaged(name, "is cut short, or is not an index's manifest") from None
    if version > FORMAT_VERSION:
        raise IndexerError(
            f"{name} has format version {version}, and this bookcrawler reads up to "
            f"{FORMAT_VERSION}. Upgrade bookcrawler, or build an index in another folder."
        )
    if manifest.pop("checksum", None) != _checksum(manifest):
        raise damaged(name, "does not match its checksum")
    return manifest


def _checksum(content: dict[str, Any]) -> str:
    # Of the content and not the bytes, so that line endings and indentation may change.
    return xxh3_64_hexdigest(orjson.dumps(content))


def _lines(value: object, indent: bytes) -> bytes:
    """JSON with a line for each term and each document; deeper values stay on their line."""
    inner = indent + b" "
    between = b",\n" + inner
    if len(indent) < 2 and value and isinstance(value, dict):
        items = (orjson.dumps(key) + b": " + _lines(each, inner) for key, each in value.items())
        return b"{\n" + inner + between.join(items) + b"\n" + indent + b"}"
    if len(indent) < 2 and value and isinstance(value, list) and isinstance(value[0], dict):
        return b"[\n" + inner + between.join(map(orjson.dumps, value)) + b"\n" + indent + b"]"
    return orjson.dumps(value)
