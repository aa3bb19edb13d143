"""Random histories of commands, against a plain model of the live documents."""

import itertools
import json
import random
import shutil
import time
from dataclasses import dataclass

import pytest

import indexer
from bookcrawler.extraction import doc_id_of
from indexer.ingest import compact


@dataclass
class Added:
    text: str | None  # None: deleted
    at: int = 0
    replaces: object = None
    file: str | None = None


class Project:
    """The real thing and the model, side by side. Every text is a word that is used once."""

    def __init__(self, home, chance, format):
        self.home, self.chance, self.format = home, chance, format
        self.first_docs = self.docs
        self.clock = itertools.count()
        self.files, self.touched = {}, {}  # by name: the records, and when it last changed
        self.built, self.edits, self.live = {}, {}, {}
        self.docs.mkdir(parents=True)
        self.save("anchor.txt", [self.page("anchor.txt")])
        self.build()

    docs = property(lambda self: self.home / "data/documents")
    path = property(lambda self: self.home / "data/index")
    index = property(lambda self: indexer.open(self.path))

    def word(self):
        return f"w{next(self.clock)}"

    def page(self, name):
        return {"doc_id": doc_id_of(str(self.first_docs / name)), "text": self.word()}

    def some_id(self):
        return self.chance.choice(sorted({*self.built, *self.edits, "d0", "new"}))

    def save(self, name, records):
        lines = (json.dumps(each) if "jsonl" in name else each["text"] for each in records)
        (self.docs / name).write_text("".join(f"{line}\n" for line in lines))
        self.files[name], self.touched[name] = records, next(self.clock)

    def write_page(self):
        name = f"page{self.chance.randrange(4)}.txt"
        self.save(name, [self.page(name)])

    def write_lines(self):
        chance, name = self.chance, f"{self.chance.randrange(3)}.jsonl"
        records = [
            {"doc_id": f"d{chance.randrange(6)}"}
            | ({"deleted": True} if chance.random() < 0.15 else {"text": self.word()})
            | chance.choice([{}, {"fetched_at": f"2024-01-0{chance.randint(1, 5)}T00:00:00Z"}])
            for _ in range(3)
        ]
        self.save(name, (self.files.get(name, []) if chance.random() < 0.7 else []) + records)

    def remove_file(self):
        if (name := self.chance.choice(sorted(self.files))) != "anchor.txt":
            (self.docs / name).unlink()
            del self.files[name]

    def winners(self):
        found = {}
        for name in sorted(self.files):
            for record in self.files[name]:
                _, earlier = found.get(record["doc_id"], (None, {}))
                if record.get("fetched_at", "9") >= earlier.get("fetched_at", ""):
                    found[record["doc_id"]] = name, record
        return found

    def catch_up(self):
        winners = self.winners()
        self.built = {doc_id: record.get("text") for doc_id, (_, record) in winners.items()}
        for doc_id, edit in list(self.edits.items()):
            if edit.file:
                del self.edits[doc_id]
            elif edit.text and doc_id in winners and self.built[doc_id] != edit.replaces:
                edit.replaces = self.built[doc_id]
                if self.touched[winners[doc_id][0]] > edit.at:
                    del self.edits[doc_id]

    def build(self):
        rebuild, before = self.chance.random() < 0.2, self.expected()
        options = {"rebuild": rebuild, "format": self.format, "report": lambda _: None}
        changes = indexer.build(self.docs, self.path, **options).changes
        self.catch_up()
        after = self.expected()
        assert changes.added == len(after.keys() - before.keys())
        assert changes.removed == len(before.keys() - after.keys())
        assert changes.changed >= sum(before[i] != after[i] for i in before.keys() & after.keys())

    def update(self):
        self.index.update(report=lambda _: None)
        self.catch_up()

    def edit(self, doc_id, text, file=None):
        hidden = self.built.get(doc_id, "nothing")
        replaces = self.edits[doc_id].replaces if doc_id in self.edits else hidden
        self.edits[doc_id] = Added(text, next(self.clock), replaces, file)
        time.sleep(0.012)  # A file's time may lag by a tick of the kernel's clock.

    def add(self):
        self.index.add({"doc_id": (doc_id := self.some_id()), "text": (text := self.word())})
        self.edit(doc_id, text)

    def add_page(self):
        self.write_page()
        name = max(self.touched, key=self.touched.get)
        self.index.add(self.docs / name)
        self.edit(self.files[name][0]["doc_id"], self.files[name][0]["text"], name)

    def delete(self):
        doc_id = self.some_id()
        text = self.expected().get(doc_id)
        assert self.index.delete(doc_id) == bool(text)
        if text:
            self.edit(doc_id, None)
            assert not any(f'"{text}"' in file.read_text() for file in self.path.glob("*.edits"))

    def undo(self):
        if self.edits:
            doc_id = self.chance.choice(sorted(self.edits))
            assert self.index.undo(doc_id, report=lambda _: None) == 1
            del self.edits[doc_id]
            self.catch_up()

    def merge(self):
        self.index.merge()

    def compact(self):
        before = self.winners()
        compact(self.docs)
        for name in [name for name in self.files if "jsonl" in name]:
            lines = (self.docs / name).read_text() if (self.docs / name).exists() else ""
            if (records := list(map(json.loads, lines.splitlines()))) != self.files[name]:
                self.files[name], self.touched[name] = records, next(self.clock)
            if not records:
                del self.files[name]
        assert self.winners() == before

    def move(self):
        place = self.home.with_name(self.word())
        if self.chance.random() < 0.5:
            self.home.rename(place)
        else:
            shutil.copytree(self.home, place)
            (self.docs / "anchor.txt").write_text("The original goes its own way.")
            self.touched = dict.fromkeys(self.touched, next(self.clock))
        self.home = place

    def expected(self):
        texts = self.built | {doc_id: edit.text for doc_id, edit in self.edits.items()}
        return {doc_id: text for doc_id, text in texts.items() if text}


STEPS = """write_page write_lines write_lines write_lines remove_file build build update
           add add add_page delete delete undo merge compact move""".split()


@pytest.mark.parametrize("seed", range(8))
def test_the_live_documents_are_those_of_the_model(tmp_path, seed):
    chance = random.Random(seed)
    project = Project(tmp_path / "project", chance, "json" if seed % 4 == 3 else None)
    history = []
    for _ in range(70):
        history.append(step := chance.choice(STEPS))
        getattr(project, step)()
        index, expected = project.index, project.expected()
        assert {each["doc_id"]: each["text"] for each in index.documents()} == expected, history
        assert {edit.doc_id for edit in index.edits()} == project.edits.keys(), history
    for doc_id, text in expected.items():
        assert [hit.doc_id for hit in index.search(text, ranker="bm25")] == [doc_id]
    assert indexer.check(project.path)
