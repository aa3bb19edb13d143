"""The name, logo and colour that the pages go under."""

import mimetypes
import os
import re
from pathlib import Path

from indexer.errors import OptionError

_OUR_LOGO = Path(__file__).parent.parent / "static/icon.svg"


class Brand:
    def __init__(
        self,
        title: str = "bookcrawler",
        logo: str | os.PathLike[str] | None = None,
        color: str | None = None,
    ) -> None:
        self.title = title
        file = Path(logo or _OUR_LOGO).expanduser()
        self.logo_type = mimetypes.guess_type(file.name)[0] or ""
        if not (self.logo_type.startswith("image/") and file.is_file()):
            raise OptionError(f"The logo {file} is not an image file, such as an SVG or a PNG.")
        self.logo = file.read_bytes()
        self.stylesheet = _stylesheet(color) if color else ""


def _stylesheet(color: str) -> str:
    """The colour's lightness is bounded, so that links can be read on either background."""
    if not (given := re.fullmatch("#?([0-9a-f]{3}|[0-9a-f]{6})", color.strip().lower())):
        raise OptionError(f"{color!r} is not a colour in hexadecimal, such as '#0b57d0'.")
    light = f"oklch(from #{given[1]} min(l, .52) c h)"
    dark = f"oklch(from #{given[1]} max(l, .78) c h)"
    return f":root {{ --accent: light-dark({light}, {dark}); --chart: #{given[1]}; }}\n"
