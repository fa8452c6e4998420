"""Words, and how far apart two spellings are."""

STOP_WORDS = ["a", "an", "and", "are", "in", "is", "it", "of", "on", "or", "the", "to"]


def words(text: str) -> list[str]:
    """The runs of letters and digits in lower case, without the stop words."""
    found = []
    word = ""
    for sign in text.lower() + " ":
        if sign.isalnum():
            word += sign
        elif word:
            if word not in STOP_WORDS:
                found.append(word)
            word = ""
    return found


def distance(a: str, b: str) -> int:
    """The fewest insertions, deletions and substitutions that turn a into b."""
    table = [[i + j for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            change = table[i - 1][j - 1] + (a[i - 1] != b[j - 1])
            table[i][j] = min(table[i - 1][j] + 1, table[i][j - 1] + 1, change)
    return table[-1][-1]
