"""Seeded collections of made-up text whose word frequencies follow Zipf's law."""

from itertools import product

import numpy as np

SYLLABLES = {
    "latin": ["".join(pair) for pair in product("bcdfghklmnprstvw", "aeiou")],
    "cyrillic": ["".join(pair) for pair in product("бвгджзклмнпрстфх", "аеиоу")],
    "han": [chr(0x4E00 + number) for number in range(3000)],
}


def documents(count, mean_words=45, script="latin", seed=0):
    chance = np.random.default_rng(seed)
    syllables = np.array(SYLLABLES[script])
    longest = 3 if script == "han" else 6
    size = int(40 * (count * mean_words) ** 0.55)  # Heaps' law
    words = np.array(
        ["".join(chance.choice(syllables, n)) for n in chance.integers(2, longest, size)], object
    )
    shares = np.cumsum(1 / np.arange(3, size + 3) ** 1.1)
    space, stop = ("", "。") if script == "han" else (" ", ". ")
    for number in range(count):
        length = 4 + int(chance.exponential(mean_words))
        drawn = words[shares.searchsorted(chance.random(length) * shares[-1])].tolist()
        sentences = (space.join(drawn[at : at + 12]) for at in range(3, length, 12))
        yield {
            "doc_id": f"{chance.integers(1 << 48):012x}",
            "url": f"https://example.org/{number}",
            "title": " ".join(drawn[:3]),
            "text": stop.join(sentences),
            "shelf": f"shelf{int(chance.zipf(1.5)) % 50}",
            "price": round(float(chance.random()) * 60, 2),
        }
