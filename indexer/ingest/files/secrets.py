"""Tell the files that look like keys, credentials or lists of passwords."""

import re

from indexer.ingest.files.decoding import head_of
from indexer.ingest.files.remote import RemotePath
from indexer.ingest.files.sniffing import format_by_name
from indexer.ingest.reader_types import AnyPath

# A web page about passwords is no secret, so such a name counts only with a list's suffix.
_NAME = re.compile(
    r"\.env(\..*)?|\.(netrc|pgpass|npmrc|pypirc|git-credentials|htpasswd)|id_(rsa|dsa|ecdsa|ed25519)"
    r"|.*\.(env|pem|key|p12|pfx|jks|ppk|kdbx|1pux)"
    r"|((.*[ ._-])?(passwords|(recovery|backup)[ _-]?codes)([ ._-][\d ()._-]*|[ _-]export)?"
    r"|password|credentials|secrets?|api[ _-]?keys?|tokens?(?=\.json)|client_secret.*"
    r"|(bitwarden|lastpass|1password|keepass|dashlane)[ _-]?export.*)"
    r"(\.(txt|csv|tsv|json|ya?ml|toml|xlsx?|ods|docx?|odt|rtf))?(\.gz)?",
    re.IGNORECASE,
)
_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(?s:.{0,200}?)[A-Za-z0-9+/]{60}"
_FIELD = r"(login_?)?pass(word|wd|phrase)|(aws_)?secret[ _]access[ _]key|client_secret|api_?key"
_CONTENT = {  # by format
    "table": rf'(?i)\A([^\n]*[,;\t|])? ?"?({_FIELD})"? *[,;\t|\r\n]',  # a column
    "json": rf'{_KEY}|(?i:"({_FIELD})"\s*:\s*"[^"])',
    "text": _KEY,
    "code": _KEY,
}


def is_secret(path: AnyPath) -> bool:
    """Whether a file's name or, if it is local, its first bytes look like a secret's."""
    if _NAME.fullmatch(path.name):
        return True
    pattern = _CONTENT.get(format_by_name(path.name) or "")
    if pattern is None or isinstance(path, RemotePath):
        return False
    return bool(re.search(pattern, head_of(path).replace(b"\0", b"").decode("ascii", "ignore")))
