"""The search for partners in section 3.2 of the paper, without its lists of candidates.

A text's list is the first that is not empty in the cycle: own source within 100 tokens, any source within
100, own source within 150, and so on. Taking texts away cannot fill an earlier list, so what is left of a
list is what a new search would find. The nearest free lengths therefore decide everything, and bisection
finds them.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

FIRST_LIMIT = 100
LIMIT_STEP = 50
_ANY_SOURCE = None

_Offer = tuple[int, int]  # a free text's row, after its length less the length sought


@dataclass(frozen=True)
class Rows:
    """What pairing knows of each text."""

    lengths: Sequence[int]
    sources: Sequence[int]
    scores: Sequence[int]


class _Shelf:
    """The free texts of one score, from one source or from all, by length."""

    __slots__ = ("all_lengths", "lengths", "stacks")

    def __init__(self) -> None:
        self.all_lengths: list[int] = []  # sorted, one for each text, taken or not
        self.lengths: list[int] = []  # sorted and distinct, so at most sqrt(2 * tokens) of them
        self.stacks: list[list[int]] = []  # each length's rows, with the earliest free one on top

    def add(self, row: int, length: int) -> None:
        """Rows arrive by rising length and then falling row."""
        if not self.lengths or self.lengths[-1] != length:
            self.lengths.append(length)
            self.stacks.append([])
        self.stacks[-1].append(row)
        self.all_lengths.append(length)

    def count(self, length: int, limit: int) -> int:
        return bisect_left(self.all_lengths, length + limit) - bisect_right(self.all_lengths, length - limit)

    def nearest(self, length: int) -> list[_Offer]:
        """The nearest text on each side."""
        above = bisect_left(self.lengths, length)
        sides = range(max(above - 1, 0), min(above + 1, len(self.lengths)))
        return [(self.lengths[side] - length, self.stacks[side][-1]) for side in sides]

    def drop_taken(self, length: int, taken: set[int]) -> None:
        place = bisect_left(self.lengths, length)
        stack = self.stacks[place]
        while stack and stack[-1] in taken:
            stack.pop()
        if not stack:
            del self.lengths[place], self.stacks[place]


class _Pool:
    """One class's texts, each on its source's shelf and on the common one."""

    def __init__(self, rows: Rows, members: Iterable[int]) -> None:
        self.rows = rows
        self.taken: set[int] = set()
        self.shelves: dict[int | None, dict[int, _Shelf]] = defaultdict(lambda: defaultdict(_Shelf))
        for row in sorted(sorted(members, reverse=True), key=rows.lengths.__getitem__):
            for source in (rows.sources[row], _ANY_SOURCE):
                self.shelves[source][rows.scores[row]].add(row, rows.lengths[row])

    def search(self, length: int, source: int, scores: Sequence[int]) -> tuple[list[_Offer], int | None, int]:
        """The candidates that could win, and the source and limit at which relaxing stopped."""
        own = self._offers(length, source, scores)
        limit = FIRST_LIMIT
        if all(abs(gap) >= limit for gap, _ in own):
            anywhere = self._offers(length, _ANY_SOURCE, scores)
            nearest = min((abs(gap) for gap, _ in anywhere), default=0)
            limit += max((nearest - FIRST_LIMIT) // LIMIT_STEP + 1, 0) * LIMIT_STEP
            if all(abs(gap) >= limit for gap, _ in own):
                return [offer for offer in anywhere if abs(offer[0]) < limit], _ANY_SOURCE, limit
        return [offer for offer in own if abs(offer[0]) < limit], source, limit

    def count(self, length: int, source: int, scores: Sequence[int]) -> int:
        """The length of a text's list of candidates, before any is taken."""
        _, found_in, limit = self.search(length, source, scores)
        return sum(shelf.count(length, limit) for shelf in self._shelves(found_in, scores))

    def take(self, row: int) -> None:
        self.taken.add(row)
        for source in (self.rows.sources[row], _ANY_SOURCE):
            self.shelves[source][self.rows.scores[row]].drop_taken(self.rows.lengths[row], self.taken)

    def _shelves(self, source: int | None, scores: Sequence[int]) -> list[_Shelf]:
        shelves = self.shelves.get(source, {})
        return [shelves[score] for score in scores if score in shelves]

    def _offers(self, length: int, source: int | None, scores: Sequence[int]) -> list[_Offer]:
        return [offer for shelf in self._shelves(source, scores) for offer in shelf.nearest(length)]


def pair(
    rows: Rows,
    seekers: Iterable[int],
    members: Sequence[int],
    *,
    inverse: Callable[[int], int] | None = None,
    even_split: bool = False,
    quotas: Counter[int] | None = None,
) -> dict[int, int]:
    """Map each of the rows `seekers` to its partner among `members`, leaving out those that find none.

    `inverse` gives the score that a partner must have; without it any score will do. `even_split` keeps the
    partners' scores of 5 and 6 level. `quotas` caps the number of partners of each score. Whatever the paper
    leaves tied goes to the earlier row.
    """
    pool = _Pool(rows, members)
    room = Counter(rows.scores[row] for row in members)
    if quotas is not None:
        room &= quotas
    open_scores = list(room)

    def wish(row: int) -> tuple[int, int, Sequence[int]]:
        scores = (inverse(rows.scores[row]),) if inverse else open_scores
        return rows.lengths[row], rows.sources[row], scores

    surplus = 0  # the partners' tokens less their seekers'
    lead = 0  # partners scored 6 less partners scored 5
    side = {5: -1, 6: 1} if even_split else {}
    partners = {}
    for seeker in sorted(sorted(seekers), key=lambda row: pool.count(*wish(row))):
        offers, _, _ = pool.search(*wish(seeker))
        if lead:
            offers = [offer for offer in offers if side.get(rows.scores[offer[1]], 0) * lead < 0] or offers
        if not offers:
            continue
        _, _, partner, gap = min((abs(gap), gap * surplus > 0, row, gap) for gap, row in offers)
        pool.take(partner)
        partners[seeker] = partner
        score = rows.scores[partner]
        surplus += gap
        lead += side.get(score, 0)
        room[score] -= 1
        if not room[score]:
            open_scores.remove(score)
    return partners
