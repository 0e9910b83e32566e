"""Choices that are dealt as from a deck of cards, so that a short campaign has every kind too."""

import random


class Decks:
    def __init__(self, source: random.Random) -> None:
        self._random = source
        self._decks: dict[tuple[str, ...], list[str]] = {}

    def draw(self, kinds: tuple[str, ...]) -> str:
        deck = self._decks.setdefault(kinds, [])
        if not deck:
            deck += self._random.sample(kinds, len(kinds))
        return deck.pop()
