"""The errors that the library raises; each message names the cause and the next step."""

from importlib.util import find_spec


class IndexerError(Exception):
    """Anything that the user can put right."""


class SourceError(IndexerError):
    """A file or record cannot be read."""


class RemovalError(SourceError):
    """A build would remove many documents, which may be a mistake."""


class OptionError(IndexerError, ValueError):
    """An argument has a value that makes no sense."""


class QueryError(IndexerError, ValueError):
    """A query is past a limit or, in strict mode, malformed."""


class UnknownDocumentError(IndexerError, LookupError):
    """No live document has this doc_id."""


class NoIndexError(IndexerError):
    """There is no index at this path."""


class DamagedIndexError(IndexerError):
    """A file of the index is missing, cut short or altered."""


class IndexBusyError(IndexerError):
    """Another writer holds the index."""


class MissingExtraError(IndexerError, ImportError):
    """A feature needs packages that are not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise with the install command unless every one of `modules` can be imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({', '.join(missing)} not found). "
            f'In a clone of the project, run: pip install ".[{extra}]"'
        )
