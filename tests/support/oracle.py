"""Score every document straight from the formulas in the docs. Shares no code with the index.

Documents here are words with spaces between, for the English analyzer: STEMS and COMPOUNDS say
what it makes of them. A query is a tuple: ("word", field, w), ("prefix", field, p),
("phrase", field, words, slop), ("range", field, low, high), ("label", value), ("not", q),
("and", qs), ("or", qs) or ("bare", qs).
"""

import math
from collections import Counter
from functools import cache
from itertools import combinations, pairwise, product

import pytest

STOP = {"the", "of"}
FUNCTION_WORDS = {"what"}
WORDS = ["ant", "anvil", "bee", "cat", "cow", "dog", "eel", "fox", "gnu", "hen", "yak", "zebu"]
STEMS = {"ants": "ant", "foxes": "fox", "dogged": "dog"}
COMPOUNDS = {"cow-bee": "cowbe", "ant-of-cat": "antofcat"}  # with the term of the whole
# Enough for many blocks of the term dictionary, and alike in more than a key's length.
RARE = [f"{start}{number}" for start in ("q", "zebuzebuzebu") for number in range(40)]
ODD = [*STEMS, *COMPOUNDS, *FUNCTION_WORDS]
FIELDS = ("title", "text", "tags")
COLOURS = ["red", "green", "blue"]


def random_text(chance, most):
    size = chance.randint(0, most)
    words = ["the", *WORDS[:3], "of", *ODD, *WORDS[3:]]
    weights = [1 / rank for rank in range(1, len(words) + 1)] + [0.003] * len(RARE)
    return " ".join(chance.choices(words + RARE, weights, k=size))


def random_word(chance):
    return chance.choice(chance.choices([WORDS, ODD, RARE], [6, 3, 1])[0])


def random_document(chance, doc_id):
    """Short and repetitive, so that ties and empty fields are common."""
    document = {"doc_id": doc_id, "title": random_text(chance, 3), "text": random_text(chance, 12)}
    if chance.random() < 0.3:
        document["tags"] = [random_text(chance, 2) for _ in range(2)]
    if chance.random() < 0.8:
        document["price"] = chance.randint(0, 9)
    if chance.random() < 0.5:
        document["sizes"] = chance.choices(range(6), k=chance.randint(1, 3))
    if chance.random() < 0.8:
        document["colour"] = chance.choice(COLOURS)
    return document


def random_corpus(chance, size):
    ids = chance.sample(range(10 * size), size)
    return [random_document(chance, f"d{number}") for number in ids]


def random_query(chance, depth=2):
    field = chance.choice([None, None, None, *FIELDS])
    roll = chance.random()
    if depth == 2 and roll < 0.3:
        return "bare", [("word", None, random_word(chance)) for _ in range(chance.randint(1, 6))]
    if depth and roll < 0.7:
        parts = [random_query(chance, depth - 1) for _ in range(chance.randint(2, 3))]
        return chance.choice(["and", "or"]), parts
    match chance.choice(["word"] * 5 + ["phrase"] * 3 + ["prefix", "range", "label", "not"]):
        case "word":
            return "word", field, random_word(chance)
        case "phrase":
            words = chance.choices([*WORDS[:4], "the", "ants", "what"], k=chance.randint(1, 2))
            words.insert(chance.randint(0, len(words)), chance.choice(WORDS[:4]))
            return "phrase", field, words, chance.choice([0, 0, 0, 1, 3])
        case "prefix":
            return "prefix", field, chance.choice(["an", "c", "zeb", "zebuzebuzebu1", "q1", "x"])
        case "range":
            return (
                "range",
                chance.choice(["price", "sizes"]),
                *sorted(chance.choices(range(10), k=2)),
            )
        case "label":
            return "label", chance.choice(COLOURS)
    return "not", random_query(chance, 0)


def spell(query):
    named = f"{query[1]}:" if query[1] in FIELDS else ""
    match query:
        case "word", _, word:
            return named + word
        case "prefix", _, prefix:
            return f"{named}{prefix}*"
        case "phrase", _, words, slop:
            return f'{named}"{" ".join(words)}"' + (f"~{slop}" if slop else "")
        case "range", field, low, high:
            return f"{field}:[{low} TO {high}]"
        case "label", value:
            return f"colour:{value}"
        case "not", part:
            return f"NOT {spell(part)}"
    joint = {"and": " AND ", "or": " OR ", "bare": " "}[query[0]]
    return joint.join(f"({spell(p)})" if p[0] in ("and", "or") else spell(p) for p in query[1])


DECLARED = {"tags": "prose", "price": "number", "sizes": "number", "colour": "label"}
SEARCHED = (*FIELDS, "colour")


def listed(document, field):
    value = document.get(field, [])
    return value if isinstance(value, list) else [value]


@cache
def parts_of(text):
    return [STEMS.get(part, part) for part in text.replace("-", " ").split()]


def texts(document, field):
    """Each value of the field, or with None of all fields."""
    return [text for name in ([field] if field else SEARCHED) for text in listed(document, name)]


def values(document, field):
    """Each value as a list of terms, one for each position."""
    return list(map(parts_of, texts(document, field)))


def length(document, field):
    return sum(term not in STOP for value in values(document, field) for term in value)


@cache
def terms_in(text):
    wholes = [COMPOUNDS[word] for word in text.split() if word in COMPOUNDS]
    return [term for term in parts_of(text) if term not in STOP] + wholes


def bag(document, field):
    return [term for text in texts(document, field) for term in terms_in(text)]


def tf(document, term, field):
    if term.endswith("*"):
        return sum(word.startswith(term[:-1]) for word in bag(document, field))
    return bag(document, field).count(term)


def phrase_freq(document, field, words, slop):
    """How many occurrences of the first word begin the phrase. A repeated word keeps its order."""
    count, words = 0, parts_of(" ".join(words))
    for value in values(document, field):
        starts = set()
        for chosen in product(*([at for at, w in enumerate(value) if w == word] for word in words)):
            shifted = [at - number for number, at in enumerate(chosen)]
            pairs = combinations(zip(words, chosen, strict=True), 2)
            if max(shifted) - min(shifted) <= slop and all(
                a < b for (v, a), (w, b) in pairs if v == w
            ):
                starts.add(chosen[0])
        count += len(starts)
    return count


def matches(document, query, bare=True):
    match query:
        case "word", None, word if bare:  # Of a bare word, any part will do.
            return any(tf(document, term, None) for term in terms_in(word))
        case "word", field, word:
            return phrase_freq(document, field, [word], 0) > 0
        case "prefix", field, prefix:
            return tf(document, prefix + "*", field) > 0
        case "phrase", field, words, slop:
            return phrase_freq(document, field, words, slop) > 0
        case "range", field, low, high:
            return any(low <= number <= high for number in listed(document, field))
        case "label", value:
            return document.get("colour") == value
        case "not", part:
            return not matches(document, part, False)
        case "and", parts:
            return all(matches(document, part, False) for part in parts)
    return any(matches(document, part) for part in query[1])


def leaves_of(query):
    """Its words, prefixes and phrases as they were typed; exclusions are left out."""
    match query:
        case "and" | "or" | "bare", parts:
            return [leaf for part in parts for leaf in leaves_of(part)]
        case "phrase", field, words, slop:
            return [("phrase", field, " ".join(words), slop)]
    return [query] if query[0] in ("word", "prefix") else []


def terms_of(leaves):
    """The (term, field) pairs that score."""
    return [
        (term, field)
        for kind, field, text, *_ in leaves
        for term in ([f"{text}*"] if kind == "prefix" else terms_in(text))
    ]


class Oracle:
    def __init__(self, documents):
        self.documents = list(documents)
        self.n = len(self.documents)
        self._known = {}

    def _once(self, key, compute):
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def df(self, term, field):
        count = lambda: sum(tf(d, term, field) > 0 for d in self.documents)  # noqa: E731
        return self._once((term, field), count)

    def mean_length(self, field):
        lengths = self._once(field, lambda: [length(d, field) for d in self.documents])
        return sum(lengths) / (sum(map(bool, lengths)) if field else self.n) if any(lengths) else 1

    def idf(self, term, field):
        df = self.df(term, field)
        return math.log(1 + (self.n - df + 0.5) / (df + 0.5))

    def saturate(self, document, freq, field, k1, b):
        norm = k1 * (1 - b + b * length(document, field) / self.mean_length(field))
        return freq * (k1 + 1) / (freq + norm) if freq else 0

    def leaf_bm25(self, document, leaf, k1, b, weigh=lambda term, leaf: 1):
        kind, field, text, *slop = leaf
        weights = [(t, weigh(t, leaf) * self.idf(t, field)) for t, _ in terms_of([leaf])]
        if kind == "phrase":
            freq = phrase_freq(document, field, text.split(), *slop)
            return sum(w for _, w in weights) * self.saturate(document, freq, field, k1, b)
        return sum(
            w * self.saturate(document, tf(document, t, field), field, k1, b) for t, w in weights
        )

    def bm25(self, document, leaves, k1=1.2, b=0.75):
        return sum(self.leaf_bm25(document, leaf, k1, b) for leaf in leaves)

    def bm25f(self, document, terms, k1=1.2, b=0.75, weights=None):
        weights, score = {"title": 2, **(weights or {})}, 0
        for term, field in terms:
            blended = sum(
                weights.get(each, 1)
                * freq
                / (1 - b + b * length(document, each) / self.mean_length(each))
                for each in ([field] if field else SEARCHED)
                if (freq := tf(document, term, each))
            )
            score += self.idf(term, field) * blended * (k1 + 1) / (blended + k1) if blended else 0
        return score

    def tfidf(self, document, terms, idf="smooth", space=None):
        def weigh(term, field):
            df = self.df(term, field)
            return (
                math.log((1 + self.n) / (1 + df)) + 1 if idf == "smooth" else math.log(self.n / df)
            )

        query = [
            (term, field or space, count * weigh(term, field or space))
            for (term, field), count in Counter(terms).items()
            if self.df(term, field or space)
        ]
        own = [count * weigh(term, space) for term, count in Counter(bag(document, space)).items()]
        dot = sum(weight * tf(document, t, field) * weigh(t, field) for t, field, weight in query)
        return dot / (math.hypot(*own) or 1) / (math.hypot(*(w for *_, w in query)) or 1)

    def tfidf_fields(self, document, terms, weights):
        return sum(
            weight
            * self.tfidf(document, [t for t in terms if t[1] in (None, field)], "plain", field)
            for field, weight in weights.items()
        )

    def tfidf_length(self, document, terms):
        return sum(
            tf(document, term, field)
            / (length(document, field) or 1)
            * (math.log((self.n + 1) / (self.df(term, field) + 1)) + 1)
            for term, field in set(terms)
        )

    def boolean(self, document, terms):
        return 0

    def weight_in_auto(self, term, leaf):
        kind, field, text, *_ = leaf
        if kind == "prefix":
            return 1
        if term in FUNCTION_WORDS and kind == "word":
            return 0.2
        cf = self._once(
            (term, field, "cf"), lambda: sum(tf(d, term, field) for d in self.documents)
        )
        whole = COMPOUNDS.get(text)
        is_spare = whole and term != whole and self.df(whole, field)
        return ((cf / self.df(term, field)) ** 0.4 if cf else 1) * (0.5 if is_spare else 1)

    def auto(self, document, leaves):
        """Its first stage."""
        score = sum(self.leaf_bm25(document, leaf, 1, 0.6, self.weight_in_auto) for leaf in leaves)
        for leaf in leaves:
            for term, _ in terms_of([leaf]) if leaf[1] in (None, "title") else ():
                weight = 0.35 * self.weight_in_auto(term, leaf) * self.idf(term, "title")
                score += weight * self.saturate(
                    document, tf(document, term, "title"), "title", 1, 0.75
                )
        return score

    def proximity(self, document, words):
        """What `auto` adds for these plain words' closeness."""
        placed = [(at, word) for at, word in enumerate(words) if word not in STOP]
        bonus = 0
        for (at, word), (later, other) in pairwise(placed):
            closeness = 0
            for value in values(document, None) if word != other else ():
                for here in (place for place, each in enumerate(value) if each == word):
                    ideal = here + later - at
                    off = min(
                        (abs(p - ideal) for p, w in enumerate(value) if w == other), default=9
                    )
                    closeness += 1 / (1 + off) ** 2 if off <= 8 else 0
            idf = min(self.idf(word, None), self.idf(other, None))
            bonus += 0.25 * idf * self.saturate(document, closeness, None, 1.0, 0.6)
        return bonus

    def rank(self, query, name, keep=lambda document: True, **parameters):
        """Every match as (doc_id, score), best first."""
        leaves = leaves_of(query)
        leaves = set(leaves) if name in ("bm25", "bm25f") else leaves  # Repeats count once.
        terms = leaves if name in ("bm25", "auto") else terms_of(leaves)
        score = getattr(self, name.replace("-", "_"))
        found = [d for d in self.documents if matches(d, query) and keep(d)]
        scored = [(d["doc_id"], score(d, terms, **parameters)) for d in found]
        return sorted(scored, key=lambda pair: (-round(pair[1], 9), pair[0]))


def assert_same_ranking(search, expected, offset=0, k=10):
    """`search(k=, offset=)` must give the oracle's documents and scores, equal ones by doc_id."""
    everything = search(k=len(expected) + 1, offset=0)
    found, query = [(hit.doc_id, hit.score) for hit in everything], everything.query
    assert dict(found) == pytest.approx(dict(expected), rel=1e-6, abs=1e-9), query
    assert found == sorted(found, key=lambda pair: (-pair[1], pair[0])), query
    page = search(k=k, offset=offset)  # where pruning has work to do
    assert [(hit.doc_id, hit.score) for hit in page] == found[offset : offset + k], query
    assert page.total == everything.total == len(expected), query
