class SuffixTable:
    def __init__(
        self,
        stages: list[tuple[bool, list]],
        most_bytes: int,
        vowels: bytes = ...,
        codes: list[tuple[bytes, bytes]] = ...,
    ) -> None: ...
