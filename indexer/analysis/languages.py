"""Find the analyzer for a language that a document declares."""

import re

# By ISO 639-1 code, and "in" and "ji", which older software still writes for "id" and "yi".
_ANALYZERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "in": "indonesian",
    "it": "italian",
    "ji": "yiddish",
    "lt": "lithuanian",
    "nb": "norwegian",
    "ne": "nepali",
    "nl": "dutch",
    "nn": "norwegian",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "st": "sesotho",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
} | dict.fromkeys(("bs", "hr"), "serbian")  # Snowball's Serbian stems Bosnian and Croatian too.


def analyzer_for_language(tag: str) -> str | None:
    """The analyzer's name for a tag such as "de", "pt-BR" or "en_US"; None if there is none."""
    return _ANALYZERS.get(re.split(r"[-_.@]", tag.strip().lower())[0])
