"""How likely it is that one word was typed for another."""

import re

SHORTEST, LONGEST = 3, 40

# In the units of ln(count), so that a likelier slip makes up for a rarer word.
EDIT_COST = 7.0
DISCOUNTS = {"doubling": 4.0, "swap": 3.5, "vowels": 2.5, "omission": 2.0, "first letter": 2.0}

_DIGITS = re.compile(r"\d")
_DOUBLED = re.compile(r"(.)(?=\1)")
_VOWELS = re.compile("[aeiouy]")


def could_be_misspelt(word: str) -> bool:
    """Numbers and codes cannot: a word starts with a letter, and is at most a third digits."""
    digits = len(_DIGITS.findall(word))
    return SHORTEST <= len(word) <= LONGEST and 3 * digits <= len(word) and not word[0].isdigit()


def same_digits(typed: str, meant: str) -> bool:
    return _DIGITS.findall(typed) == _DIGITS.findall(meant)


def common_slips(typed: str, meant: str) -> set[str]:
    """The ways in which this mistake is of a kind that people often make."""
    slips = {"first letter"} if typed[0] == meant[0] else set()
    typed_once, meant_once = _DOUBLED.sub("", typed), _DOUBLED.sub("", meant)
    if typed_once == meant_once:
        slips.add("doubling")
    elif sorted(typed) == sorted(meant):
        slips.add("swap")
    elif _VOWELS.sub("", typed_once) == _VOWELS.sub("", meant_once):
        slips.add("vowels")
    letters = iter(meant)
    if len(typed) <= len(meant) and all(letter in letters for letter in typed):
        slips.add("omission")
    return slips


def cost_of(edits: int, slips: set[str]) -> float:
    return edits * EDIT_COST - sum(DISCOUNTS[slip] for slip in slips)
