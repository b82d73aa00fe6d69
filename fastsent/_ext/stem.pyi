from collections.abc import Callable, Iterable

from .batch import Batch
from .normalise import CharacterTable
from .suffixes import SuffixTable

def stem_words(batches: Iterable[Batch], characters: CharacterTable, table: SuffixTable) -> list[str]: ...
def stem_running(
    batches: Iterable[Batch], characters: CharacterTable, table: SuffixTable, continues: Callable[[str], bool]
) -> list[str]: ...
