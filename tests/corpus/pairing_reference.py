"""Section 3.2 of the paper, step by step and with every list of candidates written out."""

from collections import Counter, namedtuple

Review = namedtuple("Review", "row length source score")


def candidates(review, free):
    """Relax the source, then the length (which brings the source back), until something turns up."""
    diff = 100
    while free:
        near = [other for other in free if abs(other.length - review.length) < diff]
        same_site = [other for other in near if other.source == review.source]
        if same_site:
            return same_site
        if near:
            return near
        diff += 50
    return []


def best(review, choices, pairs):
    smallest = min(abs(choice.length - review.length) for choice in choices)
    tied = [choice for choice in choices if abs(choice.length - review.length) == smallest]
    imbalance = sum(partner.length for partner in pairs.values()) - sum(own.length for own in pairs)
    reducing = [choice for choice in tied if (choice.length - review.length) * imbalance < 0]
    return min(reducing or tied)


def pair_up(reviews, others, *, inverse=False, neutral=False):
    pairs = {}

    def search(review):
        free = [other for other in others if other not in pairs.values()]
        return candidates(review, [o for o in free if not inverse or o.score == 11 - review.score])

    lists = {review: search(review) for review in reviews}
    for review in sorted(reviews, key=lambda review: (len(lists[review]), review.row)):
        choices = [other for other in lists[review] if other not in pairs.values()] or search(review)
        tally = Counter(partner.score for partner in pairs.values())
        if neutral and tally[5] != tally[6]:
            minority = 5 if tally[5] < tally[6] else 6
            choices = [choice for choice in choices if choice.score == minority] or choices
        if choices:
            pairs[review] = best(review, choices, pairs)
    return pairs


def groups(seekers, opposites, neutrals):
    """The rows (seeker, neutral, opposite) of each group, without the neutral one if there are none."""
    polar = pair_up(seekers, opposites, inverse=True)
    middle = pair_up(list(polar), neutrals, neutral=True)
    return sorted([r.row, *([middle[r].row] if neutrals else []), polar[r].row] for r in polar)
