"""Write a commit as a new index somewhere else."""

import os
from dataclasses import replace
from datetime import UTC, datetime

from indexer.errors import OptionError
from indexer.index import commit as commits
from indexer.index import edits as journals
from indexer.index.commit import Commit, Part
from indexer.index.transaction import edits_of
from indexer.segment import Segment
from indexer.storage.arrays import ArrayFile
from indexer.storage.folder import Folder
from indexer.storage.journal import Journal


def save_copy(commit: Commit, home: Folder | None, folder: Folder) -> Commit:
    """Copy a commit of the index at `home` to `folder`. Nothing is analysed or embedded again."""
    if folder.single_file:
        raise OptionError(
            "An index is saved to a folder. For one JSON file, build it at that path."
        )

    def copied(kind: str, file: ArrayFile) -> ArrayFile:
        return folder.write(kind, {name: file[name] for name in file}, file.meta)

    with folder.locked():
        if folder.stamp() is not None:
            raise OptionError(f"There is an index at {folder.location} already. Name a new folder.")
        parts = []
        for part in commit.parts:
            files = {kind: copied(kind, file) for kind, file in part.files.items()}
            parts.append(Part(Segment(files.pop("segment")), **files))
        lines = list(journals.lines_of(edits_of(commit, home)))
        saved = Commit(
            replace(commit.settings, format="segments", home=commits.home_of(folder)),
            tuple(parts),
            commit.sources and copied("sources", commit.sources),
            Journal().append(folder, lines),
            commit.generation,
            datetime.now(UTC).isoformat(timespec="seconds"),
            os.urandom(8).hex(),
        )
        commits.save(folder, saved)
    return saved
