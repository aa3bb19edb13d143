"""Write the fixtures of the current format version. Run once, when the version goes up."""

from pathlib import Path

import indexer
from indexer.storage.manifest import FORMAT_VERSION

DOCUMENTS = [
    {
        "doc_id": "moby",
        "title": "Moby-Dick: The Whale",
        "text": "A white whale.",
        "shelf": ["Sea"],
        "year": 1851,
    },
    {"doc_id": "emma", "title": "Emma", "text": "Café, os.path and 索引.", "seen": "2024-05-01"},
    {"doc_id": "gone", "title": "Gone", "text": "A whale."},
]

for format in "segments", "json":
    path = Path(__file__).with_name(str(FORMAT_VERSION)) / format
    path.mkdir(parents=True)
    index = indexer.build(DOCUMENTS, path, format=format)
    index.add({"doc_id": "added", "text": "Another whale."})
    index.delete("gone")
