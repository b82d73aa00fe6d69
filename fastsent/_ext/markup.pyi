from .normalise import CharacterTable, Normaliser
from .syntax import Syntax

class MarkupReader(Normaliser):
    def __init__(self, table: CharacterTable, syntax: Syntax, level: int) -> None: ...
