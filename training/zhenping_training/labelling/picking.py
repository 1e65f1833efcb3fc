"""Picks the reviews whose labels would teach a model most, and a fair sample to test it on."""

import hashlib
import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass

from zhenping.opinions import Record
from zhenping_training.evaluation.levels import alerts_if_complaint

# A model is sure of some reviews that it has wrong, above all on goods that are new to it.
_LEAST_DOUBT = 0.002
# Its mistakes on reviews that raise no alert cost less, though they teach the same words.
_WITHOUT_ALERT = 0.25


@dataclass(frozen=True)
class Picked:
    """Verdicts, in an order that tells nothing of their scores."""

    teach: list[Record]
    test: list[Record]
    read: int


def words_of(text: str) -> str:
    """Copies of a review differ in their marks and spaces."""
    return "".join(filter(str.isalnum, text))


def pick(verdicts: Iterable[Record], teach: int, test: int) -> Picked:
    """The same reviews give the same picks, and the same test whatever the model.

    Memory follows the picks, not the reviews. Of few reviews, the test takes half at most.
    """
    doubted, sampled = _Lowest(teach + test), _Lowest(test)
    read = 0
    for verdict in verdicts:
        read += 1
        words, identity = _words(verdict), f"{verdict['shop_id']} {verdict['review_id']}"
        sampled.offer(_chance(f"test {identity} {words}"), identity, verdict)
        if verdict["p_complaint"] is not None:
            # Efraimidis and Spirakis's draw. The top of a ranking would be all alike.
            doubted.offer(-math.log(_chance(words)) / _doubt(verdict), words, verdict)
    tested = sampled.verdicts()[: read // 2 if teach else None]
    taken = set(map(_words, tested))
    taught = [verdict for verdict in doubted.verdicts() if _words(verdict) not in taken][:teach]
    return Picked(shuffled(taught), tested, read)


def shuffled(verdicts: Iterable[Record]) -> list[Record]:
    return sorted(verdicts, key=lambda verdict: _chance(f"order {_words(verdict)}"))


def _doubt(verdict: Record) -> float:
    """What a label can move the model by: the variance of the answer."""
    p: float = verdict["p_complaint"]
    stake = 1 if alerts_if_complaint(verdict["rating"]) else _WITHOUT_ALERT
    return (p * (1 - p) + _LEAST_DOUBT) * stake


def _words(verdict: Record) -> str:
    return words_of(f"{verdict['text']}{verdict['follow_up'] or ''}")


def _chance(key: str) -> float:
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=6).digest()
    return (int.from_bytes(digest) + 1) / 2**48


class _Lowest:
    """The verdicts of lowest rank, and only the first of each name."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._heap: list[tuple[float, str]] = []
        self._kept: dict[str, Record] = {}

    def offer(self, rank: float, name: str, verdict: Record) -> None:
        if name not in self._kept:
            self._kept[name] = verdict
            heapq.heappush(self._heap, (-rank, name))
            if len(self._heap) > self._count:
                del self._kept[heapq.heappop(self._heap)[1]]

    def verdicts(self) -> list[Record]:
        return [self._kept[name] for _, name in sorted(self._heap, reverse=True)]
