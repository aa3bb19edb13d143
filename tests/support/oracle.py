"""Score every document straight from the formulas in the docs. Shares no code with the index.

Documents here are words with spaces between, for the `plain` analyzer. A query is a tuple:
("word", field, w), ("prefix", field, p), ("phrase", field, words, slop), ("range", low, high),
("label", value), ("not", q), ("and", qs), ("or", qs) or ("bare", qs).
"""

import math
from collections import Counter
from itertools import combinations, pairwise, product

import pytest

STOP = {"the", "of"}
WORDS = ["ant", "anvil", "bee", "cat", "cow", "dog", "eel", "fox", "gnu", "hen", "yak", "zebu"]
FIELDS = ("title", "text", "tags")
COLOURS = ["red", "green", "blue"]


def random_text(chance, most):
    size = chance.randint(0, most)
    weights = [1 / rank for rank in range(1, len(WORDS) + 3)]
    return " ".join(chance.choices(["the", *WORDS[:3], "of", *WORDS[3:]], weights, k=size))


def random_document(chance, doc_id):
    """Short and repetitive, so that ties and empty fields are common."""
    document = {"doc_id": doc_id, "title": random_text(chance, 3), "text": random_text(chance, 12)}
    if chance.random() < 0.3:
        document["tags"] = [random_text(chance, 2) for _ in range(2)]
    if chance.random() < 0.8:
        document["price"] = chance.randint(0, 9)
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
        return "bare", [("word", None, chance.choice(WORDS)) for _ in range(chance.randint(1, 6))]
    if depth and roll < 0.7:
        parts = [random_query(chance, depth - 1) for _ in range(chance.randint(2, 3))]
        return chance.choice(["and", "or"]), parts
    match chance.choice(["word"] * 5 + ["phrase"] * 3 + ["prefix", "range", "label", "not"]):
        case "word":
            return "word", field, chance.choice(WORDS)
        case "phrase":
            words = chance.choices([*WORDS[:4], "the"], k=chance.randint(1, 2))
            words.insert(chance.randint(0, len(words)), chance.choice(WORDS[:4]))
            return "phrase", field, words, chance.choice([0, 0, 0, 1, 3])
        case "prefix":
            return "prefix", field, chance.choice(["an", "c", "zeb", "q"])
        case "range":
            return "range", *sorted(chance.choices(range(10), k=2))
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
        case "range", low, high:
            return f"price:[{low} TO {high}]"
        case "label", value:
            return f"colour:{value}"
        case "not", part:
            return f"NOT {spell(part)}"
    joint = {"and": " AND ", "or": " OR ", "bare": " "}[query[0]]
    return joint.join(f"({spell(p)})" if p[0] in ("and", "or") else spell(p) for p in query[1])


DECLARED = {"tags": "prose", "price": "number", "colour": "label"}
SEARCHED = (*FIELDS, "colour")


def values(document, field):
    """Each value of the field, or with None of all fields, as a list of words."""
    found = []
    for name in [field] if field else SEARCHED:
        value = document.get(name, [])
        found += [each.split() for each in ([value] if isinstance(value, str) else value)]
    return found


def bag(document, field):
    return [word for value in values(document, field) for word in value if word not in STOP]


def tf(document, term, field):
    if term.endswith("*"):
        return sum(word.startswith(term[:-1]) for word in bag(document, field))
    return bag(document, field).count(term)


def phrase_freq(document, field, words, slop):
    """How many occurrences of the first word begin the phrase. A repeated word keeps its order."""
    count = 0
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


def matches(document, query):
    match query:
        case "word", field, word:
            return tf(document, word, field) > 0
        case "prefix", field, prefix:
            return tf(document, prefix + "*", field) > 0
        case "phrase", field, words, slop:
            return phrase_freq(document, field, words, slop) > 0
        case "range", low, high:
            return low <= document.get("price", -1) <= high
        case "label", value:
            return document.get("colour") == value
        case "not", part:
            return not matches(document, part)
    return (all if query[0] == "and" else any)(matches(document, part) for part in query[1])


def words_of(query):
    """The (term, field) pairs of a query in order, stop words included, exclusions left out."""
    match query:
        case "word", field, word:
            return [(word, field)]
        case "prefix", field, prefix:
            return [(prefix + "*", field)]
        case "phrase", field, words, _:
            return [(word, field) for word in words]
        case "and" | "or" | "bare", parts:
            return [pair for part in parts for pair in words_of(part)]
    return []


def leaves_of(query):
    """Its words, prefixes and phrases as (terms, slop, field); exclusions are left out."""
    match query:
        case "phrase", field, words, slop if len(words) > 1:
            return [(tuple(words), slop, field)]
        case "and" | "or" | "bare", parts:
            return [leaf for part in parts for leaf in leaves_of(part)]
    return [((term,), 0, field) for term, field in words_of(query)]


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
        lengths = self._once(field, lambda: [len(bag(d, field)) for d in self.documents])
        return sum(lengths) / (sum(map(bool, lengths)) if field else self.n) if any(lengths) else 1

    def idf(self, term, field):
        df = self.df(term, field)
        return math.log(1 + (self.n - df + 0.5) / (df + 0.5))

    def saturate(self, document, freq, field, k1, b):
        norm = k1 * (1 - b + b * len(bag(document, field)) / self.mean_length(field))
        return freq * (k1 + 1) / (freq + norm) if freq else 0

    def leaf_bm25(self, document, leaf, k1, b, weigh=lambda term: 1):
        words, slop, field = leaf
        freq = (
            phrase_freq(document, field, words, slop)
            if words[1:]
            else tf(document, words[0], field)
        )
        idf = sum(weigh(word) * self.idf(word, field) for word in words if word not in STOP)
        return idf * self.saturate(document, freq, field, k1, b)

    def bm25(self, document, leaves, k1=1.2, b=0.75):
        return sum(self.leaf_bm25(document, leaf, k1, b) for leaf in set(leaves))

    def bm25f(self, document, terms, k1=1.2, b=0.75, weights=None):
        weights, score = {"title": 2, **(weights or {})}, 0
        for term, field in terms:
            blended = sum(
                weights.get(each, 1)
                * freq
                / (1 - b + b * len(bag(document, each)) / self.mean_length(each))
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
            / (len(bag(document, field)) or 1)
            * (math.log((self.n + 1) / (self.df(term, field) + 1)) + 1)
            for term, field in set(terms)
        )

    def boolean(self, document, terms):
        return 0

    def burstiness(self, term):
        cf = self._once(("cf", term, 0), lambda: sum(tf(d, term, None) for d in self.documents))
        return (cf / self.df(term, None)) ** 0.4 if cf and term[-1] != "*" else 1

    def auto(self, document, leaves):
        in_title = [
            ((w,), 0, "title")
            for words, _, field in leaves
            if field in (None, "title")
            for w in words
        ]
        return sum(
            self.leaf_bm25(document, leaf, 1.0, 0.6, self.burstiness) for leaf in leaves
        ) + 0.35 * sum(
            self.leaf_bm25(document, leaf, 1.0, 0.75, self.burstiness) for leaf in in_title
        )

    def auto_bonus(self, document, query, score):
        letters = lambda text: "".join(filter(str.isalnum, text.lower()))  # noqa: E731
        bonus = score if letters(document["title"]) == letters(spell(query)) else 0
        typed = [word for word, _ in words_of(query) if word[-1] != "*"]
        placed = [(at, word) for at, word in enumerate(typed) if word not in STOP]
        for (at, word), (later, other) in pairwise(placed if len(placed) > 1 else enumerate(typed)):
            closeness = 0
            for value in values(document, None) if word != other else ():
                for here in (place for place, each in enumerate(value) if each == word):
                    ideal = here + later - at
                    off = min(
                        (abs(p - ideal) for p, w in enumerate(value) if w == other), default=9
                    )
                    closeness += 1 / (1 + off) ** 2 if off <= 8 else 0
            df = max(
                sum(any(w in v for v in values(d, None)) for d in self.documents)
                for w in (word, other)
            )
            idf = math.log(1 + (self.n - df + 0.5) / (df + 0.5))
            bonus += 0.25 * idf * self.saturate(document, closeness, None, 1.0, 0.6)
        return bonus

    def rank(self, query, name, keep=lambda document: True, **parameters):
        """Every match as (doc_id, score), best first."""
        pairs = words_of(query)
        if name == "bm25f":  # What is typed twice counts once.
            pairs = [(word, field) for words, _, field in set(leaves_of(query)) for word in words]
        terms = [pair for pair in pairs if pair[0] not in STOP]
        terms = leaves_of(query) if name in ("bm25", "auto") else terms
        score = getattr(self, name.replace("-", "_"))
        found = [d for d in self.documents if matches(d, query) and keep(d)]
        scored = [(d, score(d, terms, **parameters)) for d in found]
        order = lambda pair: (-round(pair[1], 9), pair[0]["doc_id"])  # noqa: E731
        scored.sort(key=order)
        if name == "auto":
            scored[:30] = sorted(
                ((d, s + self.auto_bonus(d, query, s)) for d, s in scored[:30]), key=order
            )
        return [(document["doc_id"], score) for document, score in scored]


def assert_same_ranking(search, expected, offset=0, k=10):
    """`search(k=, offset=)` must give the oracle's documents and scores, equal ones by doc_id."""
    everything = search(k=len(expected) + 1, offset=0)
    found, query = [(hit.doc_id, hit.score) for hit in everything], everything.query
    assert dict(found) == pytest.approx(dict(expected), rel=1e-6, abs=1e-9), query
    assert found == sorted(found, key=lambda pair: (-pair[1], pair[0])), query
    page = search(k=k, offset=offset)  # where pruning has work to do
    assert [(hit.doc_id, hit.score) for hit in page] == found[offset : offset + k], query
    assert page.total == everything.total == len(expected), query
