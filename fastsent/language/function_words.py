"""Words that tell a reader nothing when they stand alone. Reports leave them out; models still use them."""

from .alphabet import TYPOGRAPHY
from .languages import LANGUAGES
from .letters import SERBIAN_DIACRITICS, SERBIAN_LETTERS, in_turn

# Without diacritics. Words of degree and time (više, nikad, too, never, again) say something, and are not here.
SERBIAN = """
    a ako al ali bi bih bila bile bili bilo bio bismo biste biti bude ce cemo ces cete cu da dakle do dok ga gde
    gdje i iako ih ili im ima iz izmedju ja je jedan jedna jedno jer jesam jeste joj ju k ka kad kada kako kao ko
    kod koga koja koje kojeg kojem koji kojih kojim kojima kojoj koju kroz li me medjutim mene meni mi mnom moj
    moja moje mojih mom mu na nad nakon nam nama nas ne nego neka neke neki neko nesto ni nije nisam nisi nismo
    niste nisu niti nje njega njegov njegova njegove njemu njen njih njihov njima njoj nju o od oko on ona onaj
    onda one oni ono ova ovaj ovde ovdje ove ovi ovih ovim ovo ovog ovoj ovom ovu pa po pod posle poslije pre pred
    preko prema pri prije s sa sam se sebe sebi si smo sta ste sto su svoj svoja svoje svojim svoju ta taj tako
    tamo te tebe tebi ti tih tim tko to tog toga toj tom tome tu u uz vam vama vas vec vi za zbog
    """.split()
ENGLISH = """
    a about after also although am an and any are aren't as at be because been before being between both but by
    can can't cannot could couldn't did didn't do does doesn't doing don't during each for from had hadn't has
    hasn't have haven't having he he's her here hers him his how however i i'd i'll i'm i've if in into is isn't
    it it's its me my myself no nor not of on one onto or other our ours s she she's shouldn't so some such than
    that that's the their theirs them then there there's these they they're this those though through to upon us
    was wasn't we we're we've were weren't what when where which while who whom whose will with won't would
    wouldn't you you're you've your yours
    """.split()
FUNCTION_WORDS = {
    "serbian": frozenset(SERBIAN),
    "english": frozenset(ENGLISH),
    "both": frozenset(SERBIAN + ENGLISH),
}
_PLAIN = str.maketrans(
    dict(in_turn(tuple(SERBIAN_LETTERS.items()), tuple(SERBIAN_DIACRITICS.items()))) | TYPOGRAPHY
)


def is_padded(phrase: str, language: str) -> bool:
    """Whether a lower-case phrase ends with a function word, or begins with one that does not negate.

    "Love the" and "the app" say no more than "love" and "app". Only the built-in languages have a list.
    """
    function_words = FUNCTION_WORDS.get(language, frozenset())
    words = phrase.translate(_PLAIN).split() or [""]
    negates = words[0] in LANGUAGES["both"].negations or words[0].endswith("n't")
    return words[-1] in function_words or (words[0] in function_words and not negates)
