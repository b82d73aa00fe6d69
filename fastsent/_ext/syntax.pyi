INLINE: int
SPACED: int
LINE_BREAK: int
BLOCK: int
HIDDEN: int
DOMAIN: int
DOMAIN_OF_SHORT_LINKS: int

class Syntax:
    def __init__(
        self,
        entities: dict[str, int],
        tags: dict[str, int],
        domains: dict[str, int],
        look_alikes: dict[str, str],
    ) -> None: ...
