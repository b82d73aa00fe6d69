from collections.abc import Callable

class CharacterTable:
    def __init__(
        self, spell: Callable[[str], bytes], joins: Callable[[str], bool], lowercase: bool
    ) -> None: ...
