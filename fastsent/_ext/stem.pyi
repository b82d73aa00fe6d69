from collections.abc import Iterable

from .batch import Batch
from .normalise import CharacterTable
from .suffixes import SuffixTable

def stem_batches(batches: Iterable[Batch], characters: CharacterTable, table: SuffixTable) -> list[str]: ...
