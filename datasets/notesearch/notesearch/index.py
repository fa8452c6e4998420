"""The index of notes."""

import math

from .text import distance, words


class Index:
    def __init__(self) -> None:
        self._notes: dict[str, list[str]] = {}

    def add(self, title: str, text: str) -> None:
        """Adds a note, or replaces the one with this title."""
        self._notes[title] = words(text)

    def correct(self, word: str) -> str | None:
        """The nearest known word within two edits. Of equals, the first in the alphabet."""
        known = sorted({each for note in self._notes.values() for each in note})
        if word in known:
            return word
        nearest = min(known, key=lambda each: distance(word, each), default=None)
        return nearest if nearest and distance(word, nearest) <= 2 else None

    def search(self, query: str, limit: int = 3) -> list[str]:
        """The titles of the best notes, in which a rare word counts for more. Of equals, the first in the alphabet."""
        scores: dict[str, float] = {}
        for word in filter(None, map(self.correct, words(query))):
            holders = [title for title, note in self._notes.items() if word in note]
            rarity = math.log(1 + len(self._notes) / len(holders))
            for title in holders:
                note = self._notes[title]
                scores[title] = scores.get(title, 0) + rarity * note.count(word) / len(note)
        return sorted(scores, key=lambda title: (-scores[title], title))[:limit]
