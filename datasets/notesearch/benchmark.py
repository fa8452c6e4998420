"""Indexes made-up notes, and prints the answers to queries that each have a misspelt word."""

import random

from notesearch import Index

draw = random.Random(1)
syllables = [first + second for first in "bdklmnprst" for second in "aeiou"]
vocabulary = ["".join(draw.choices(syllables, k=draw.randint(2, 4))) for _ in range(500)]

index = Index()
for number in range(400):
    index.add(f"note {number}", " ".join(draw.choices(vocabulary, k=60)))
for _ in range(20):
    right, wrong = draw.sample(vocabulary, 2)
    print(index.search(f"{right} {wrong[:2]}x{wrong[3:]}"))
