MOST_STAGES: int
LONGEST_RULE: int
MOST_CODES: int
WORD_START: int
FIRST_CODE: int

class SuffixTable:
    def __init__(
        self,
        stages: list[tuple[bool, list]],
        most_bytes: int,
        vowels: bytes = ...,
        codes: list[tuple[bytes, bytes]] = ...,
    ) -> None: ...
