import unittest

from notesearch import Index
from notesearch.text import distance, words


class TextTest(unittest.TestCase):
    def test_words(self) -> None:
        self.assertEqual(words("The café's 2 snake_case doors"), ["café", "s", "2", "snake", "case", "doors"])

    def test_distance(self) -> None:
        pairs = [("kitten", "sitting"), ("", "abc"), ("ab", "ba"), ("same", "same")]
        self.assertEqual([distance(a, b) for a, b in pairs], [3, 3, 2, 0])


class IndexTest(unittest.TestCase):
    def setUp(self) -> None:
        self.index = Index()
        self.index.add("soup", "Leek and potato soup")
        self.index.add("salad", "Potato salad, potato skins")
        self.index.add("tart", "A leak in the tart")

    def test_ranks_by_share_of_the_note(self) -> None:
        self.assertEqual(self.index.search("potato"), ["salad", "soup"])

    def test_corrects_within_two_edits(self) -> None:
        self.assertEqual([self.index.correct(word) for word in ["potatoes", "potatoesss"]], ["potato", None])

    def test_breaks_a_tie_by_the_alphabet(self) -> None:
        self.assertEqual(self.index.correct("lek"), "leak")

    def test_forgets_a_replaced_note(self) -> None:
        self.assertEqual(self.index.search("tart"), ["tart"])
        self.index.add("tart", "Plums")
        self.assertEqual(self.index.search("tart"), [])

    def test_an_empty_index_finds_nothing(self) -> None:
        self.assertEqual(Index().search("soup"), [])
