"""Reads what the Go program in prepare/ wrote, and plans the batches of a training run."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

PASSES = 3
BATCH = 16
# How many rows of a set each pass takes, going on where the last one stopped. A set that
# is not named gives all of its rows. Real messages count for most, and the rest is what
# an hour of one core allows.
ROWS_PER_PASS = {
    "training/en": 4000,
    "training/ko": 1800,
    "mailex-train": 2000,
    "parakweet-train": 1000,
    "3i4k-train": 1500,
    "parakqc": 50,
    "joined": 350,
}
# A source often gives itself away by its senders, which say nothing of a user's.
SENDER_DROPOUT = 0.3
TOKEN_DROPOUT = 0.04
SHORTEST_TO_DROP_FROM = 24  # tokens; in a shorter text any one may carry the meaning


@dataclass(frozen=True)
class Example:
    set: str
    tokens: list[int]
    sender_end: int
    category: int  # -1 when only the action is known
    action: bool
    deciding: list[int]  # places in tokens


def read(path: Path) -> list[Example]:
    with path.open(encoding="utf-8") as lines:
        return [Example(**json.loads(line)) for line in lines]


def plan(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    """Returns every batch of the run. The rows of a batch are of like length, which saves padding."""
    sets: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        sets[example.set].append(example)
    for rows in sets.values():
        rng.shuffle(rows)

    batches: list[list[Example]] = []
    for number in range(PASSES):
        taken: list[Example] = []
        for name, rows in sets.items():
            count = ROWS_PER_PASS.get(name, len(rows))
            taken += [vary(rows[(number * count + i) % len(rows)], rng) for i in range(count)]
        taken.sort(key=lambda example: (len(example.tokens), rng.random()))
        of_pass = [taken[i : i + BATCH] for i in range(0, len(taken), BATCH)]
        rng.shuffle(of_pass)
        batches += of_pass
    return batches


def vary(example: Example, rng: random.Random) -> Example:
    """Leaves out a few tokens, so that no pass sees quite the same text."""
    if example.deciding:
        return example
    start, *sender = example.tokens[: example.sender_end]
    *rest, end = example.tokens[example.sender_end :]
    if rng.random() < SENDER_DROPOUT:
        sender = []
    if len(rest) >= SHORTEST_TO_DROP_FROM:
        rest = [token for token in rest if rng.random() >= TOKEN_DROPOUT]
    return replace(example, tokens=[start, *sender, *rest, end], sender_end=1 + len(sender))
