from collections.abc import Callable

PUNCTUATION_TAG: int
SYMBOL_TAG: int

class CharacterTable:
    def __init__(
        self, spell: Callable[[str], bytes], joins: Callable[[str], bool], lowercase: bool
    ) -> None: ...

class Normaliser:
    def __init__(self, table: CharacterTable) -> None: ...
