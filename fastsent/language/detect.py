"""Settle `language="auto"` from the training texts."""

import re
from collections.abc import Sequence

import numpy as np

from .alphabet import alphabet_of
from .languages import LANGUAGES
from .letters import in_turn

# Frequent words, and the commonest verdicts for tiny training sets, that neighbouring languages lack.
SERBIAN_WORDS = frozenset(
    """
    nije nisam nisu nismo koji koja koje kojim kojoj koju kao sta ovaj ovo ova ovog ovom ovde ovdje smo ste
    sve svi svih jer zbog bio cu cemo biti vec jos gde gdje uvek uvijek nesto nista neki neka mnogo veoma
    vrlo bas treba moze ima nema izmedju posle nakon protiv kad kada zaista stvarno hvala njegov njega joj
    dobar dobra dobro losa lose losi odlican odlicna odlicno sjajan sjajna sjajno dosadan dosadna dosadno
    uzasan uzasna uzasno najbolji najgori prelep lep divan grozan uzas
    """.split()
)
ENGLISH_WORDS = frozenset(
    """
    the and of this that with it you my not have are be but they what how why from would very it's don't
    good bad great love loved hate awful terrible excellent movie boring nice best worst wonderful
    """.split()
)
SERBIAN_SPELLING = re.compile(r"[ђћđ]|ć\B|\bје\b", re.IGNORECASE)
N_SAMPLED, N_CHARACTERS = 400, 400
WORD = re.compile(r"[\w']+")


def detect_language(texts: Sequence[object]) -> str:
    """One of serbian, english, both and neither, by a vote among a fixed sample of the texts."""
    serbian = LANGUAGES["serbian"]
    fold = alphabet_of(in_turn(serbian.letters, serbian.diacritics), True, True).fold
    rows = np.random.default_rng(0).choice(len(texts), min(len(texts), N_SAMPLED), replace=False)
    n_serbian = n_english = n_voters = 0
    for text in (texts[row] for row in rows):
        if isinstance(text, str) and (words := WORD.findall(fold(text[:N_CHARACTERS]))):
            in_serbian = sum(map(SERBIAN_WORDS.__contains__, words))
            if "".join(words).isascii():  # no letter is foreign to Serbian
                in_serbian += len(SERBIAN_SPELLING.findall(text[:N_CHARACTERS]))
            in_english = sum(map(ENGLISH_WORDS.__contains__, words))
            needed = 0.05 * len(words)
            n_serbian += in_serbian >= needed and in_serbian >= in_english
            n_english += in_english >= needed and in_english > in_serbian
            n_voters += 1
    n_known = n_serbian + n_english
    if n_known <= 0.25 * n_voters:
        return "neither"
    if min(n_serbian, n_english) >= 0.08 * n_known:
        return "both"
    return "serbian" if n_serbian > n_english else "english"
