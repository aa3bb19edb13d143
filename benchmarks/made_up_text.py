"""Seeded collections of made-up text whose word frequencies follow Zipf's law."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
from corpus import Document

SYLLABLES = {
    "latin": ["".join(pair) for pair in product("bcdfghklmnprstvw", "aeiou")],
    "cyrillic": ["".join(pair) for pair in product("бвгджзклмнпрстфх", "аеиоу")],
    "han": [chr(0x4E00 + number) for number in range(3000)],
}


def documents(
    count: int, mean_words: int = 45, script: str = "latin", seed: int = 0
) -> Iterator[Document]:
    chance = np.random.default_rng(seed)
    syllables = np.array(SYLLABLES[script])
    syllable_limit = 3 if script == "han" else 6
    vocabulary_size = int(40 * (count * mean_words) ** 0.55)  # Heaps' law
    vocabulary = np.array(
        [
            "".join(chance.choice(syllables, n))
            for n in chance.integers(2, syllable_limit, vocabulary_size)
        ],
        object,
    )
    cumulative_freqs = np.cumsum(1 / np.arange(3, vocabulary_size + 3) ** 1.1)  # Zipf's law
    space, stop = ("", "。") if script == "han" else (" ", ". ")
    for number in range(count):
        length = 4 + int(chance.exponential(mean_words))
        drawn = vocabulary[
            cumulative_freqs.searchsorted(chance.random(length) * cumulative_freqs[-1])
        ].tolist()
        sentences = (space.join(drawn[at : at + 12]) for at in range(3, length, 12))
        yield {
            "doc_id": f"{chance.integers(1 << 48):012x}",
            "url": f"https://example.org/{number}",
            "title": " ".join(drawn[:3]),
            "text": stop.join(sentences),
            "shelf": f"shelf{int(chance.zipf(1.5)) % 50}",
            "price": round(float(chance.random()) * 60, 2),
        }


def words(text: str) -> list[str]:
    """Chinese has no spaces, so there any two characters count as a word."""
    return re.findall(r"[\u4e00-\u9fff]{2}|[a-zа-я]+", text)
