"""The table format, the engine against the plain-Python baseline, and the limits on a table."""

import random

import pytest

from benchmarks.baseline import SuffixStemmer
from fastsent import Stemmer, stem
from fastsent._ext.suffixes import SuffixTable


def random_table(rng):
    def text(shortest, longest):
        return "".join(rng.choices(letters, k=rng.randint(shortest, longest)))

    def items(make):
        return " ".join(make() for _ in range(rng.randint(1, 4)))

    def context():
        return rng.choice(["", "", "", "{a}", "{bl}"]) + text(1, 2)

    letters = rng.sample(["a", "b", "l", "j", "č", "ж", "日", "𐐨", "lj"], rng.randint(2, 5))
    codes = rng.sample(["code lj x~", "code č c^", "code 日 n^", "code b y^", "code 𐐨 z~"], rng.randint(0, 3))
    marks = [code[-1] for code in codes]
    lines = ["vowels aj", *codes]
    for _ in range(rng.randint(1, 3)):
        settings = {"shortest-stem": 4, "shortest-word": 9, "before-context": 2, "needs-vowel": 1}
        chosen = [f"{name}={rng.randint(0, top)}" for name, top in settings.items() if rng.random() < 0.4]
        lines.append(" ".join(["stage", rng.choice(["first", "longest"]), *chosen]))
        for _ in range(rng.randint(0, 8)):
            endings = items(lambda: rng.choice(["", "", "", *marks]) + text(0, 3) or "-")
            rules = [f": {endings}", f"{items(context)} : {endings}"]
            rules += [f"{rule} > {text(1, 3)}" for rule in rules]
            rules += [f"keep {items(lambda: text(1, 3))}", f"word {text(1, 3)} > {text(1, 3)}"]
            lines.append(rng.choice(rules))
    return "\n".join(lines), [text(0, rng.choice([4, 12])) for _ in range(100)]


def test_the_engine_matches_the_baseline_on_random_tables():
    rng, changed = random.Random(0), 0
    for _ in range(1000):
        table, words = random_table(rng)
        stemmer = Stemmer(table)
        expected = list(map(SuffixStemmer(stemmer.rules, {}), words))
        assert stem(words, stemmer) == expected, table
        changed += sum(map(str.__ne__, words, expected))
    assert changed > 20_000


@pytest.mark.parametrize(
    ("table", "words", "stems"),
    [
        ("stage longest\n: a ama", "rukama ama", "ruk ama"),
        ("stage first\n: a ama", "rukama", "rukam"),
        ("stage longest shortest-stem=3\n: a ama", "drama", "dram"),
        ("stage longest\n{e}g : a\nog : -\n: g", "ruga bega log rug", "rug bega log ru"),
        (
            "stage longest\nkeep oko\nword oči > oko\n: ci > k\nstage first\n: o k",
            "oko oči vuci",
            "oko oko vu",
        ),
        ("letter ß s\nletter é e\nstage longest\n: ée", "Allée", "all"),
        ("code č c^\nstage longest\nča : o\nc : ^e\n: x > ^", "čao striče box", "ča stric bo^"),
        ("code ab x^\ncode ca y^\nstage longest\nword cab > b", "cab", "b"),
        ("code C\u030c c^\nstage longest shortest-word=4\n: a", "oča oka", "oč oka"),
        ("stage longest # note\r\n: a\r\n\r\n\te\r\n", "ruka ruke", "ruk ruk"),
    ],
)
def test_what_a_table_means(table, words, stems):
    assert stem(words.split(), Stemmer(table)) == stems.split()


WIDE = " ".join(f"{n:030}" for n in range(300))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no rules"),
        ("# note\n: a", "line 2: a rule comes before"),
        ("stage longest\n\nstrip a", "line 3: 'strip a' is none of"),
        ("stage longest shortest=2", "line 1: 'shortest=2'.*shortest-stem"),
        ("stage longest\na :", "line 2: a rule is"),
        ("stage longest\n: a > b c", "line 2: a rule is"),
        ("stage longest\nword a", "line 2: write"),
        ("stage longest\na{b} : c", "line 2: in 'a{b}'"),
        ("stage longest needs-vowel=1\n: a", "line 2: .*'vowels'"),
        ("accuracy 2\nstage first", "line 1: "),
        ("letter ab c\nstage first", "line 1: .*one letter"),
        ("stage longest\n: ču".encode("cp1250"), "line 2: .*UTF-8"),
        ("stage longest\n: a".encode("utf-16"), "line 1: .*UTF-8"),
        ("a\ta\nama\tom\n", "line 2: 'ama.tom' is not an ending"),
        ("stage first\n" * 9, "line 9: .*8 stages"),
        ("code a b^\n" * 65, "line 65: .*64 codes"),
        ("stage first\n: " + "a" * 41, "line 2: .*40 characters"),
        ("letter a 日日日日日日日日\nstage first\n: " + "a" * 11, "line 3: .*255 bytes"),
        ("letter a 日日日日日日日日\nstage first\n: b > " + "a" * 11, "line 3: .*255 bytes"),
        (f"stage first\n: a\n{WIDE} : {WIDE}", "line 3: the table is too large"),
        ("stage first\n" + "{b}a : a\n" * 1001, "line 1002: over 1000 rules"),
        ("stage first\n" + "#" * 4_000_000, "longer than 4,000,000 characters"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_names_its_line(tmp_path, content, message):
    (tmp_path / "bad.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(ValueError, match=rf"^bad\.txt.*{message}"):
        Stemmer.load(tmp_path / "bad.txt")


def test_a_word_may_grow_as_far_as_the_limits_allow():
    """Coding doubles each `a`, and undoing it doubles that again, since the first code for `x^` wins."""
    table = "code 𐐨 x^\ncode a x^\nletter b aaaaaaaa\n" + f"stage first\n: - > {'b' * 15}\n" * 8
    sizes = [0, 1, 7, 14, 15, 16, 100_000]
    assert stem(["a" * size for size in sizes], Stemmer(table)) == ["𐐨" * (size + 960) for size in sizes]


@pytest.mark.parametrize(
    "arguments",
    [([(True, [])] * 9, 99), ([], 99, b"", [(b"a", b"bbb")]), ([], 99, b"", [(b"", b"")])],
)
def test_the_engine_checks_its_own_limits(arguments):
    with pytest.raises(ValueError, match=r"at most|1 to 4 bytes"):
        SuffixTable(*arguments)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_two_column_files_are_read_with_their_coding(tmp_path, line_end):
    rules = [
        "a\ta",
        "ka\t",
        "ica",
        "cyemo\tcyemo",
        "yen\tyen",
        "cxe\txe",
        "djeti\tjeti",
        "ti\ti",
        "",
        "sxao\to",
    ]
    (tmp_path / "rules.tsv").write_bytes(line_end.join(rules).encode("utf-8-sig"))
    words = "žena ruka ptica radićemo voljen striče vidjeti šao ona only"
    stems = "žen ruka ptica radi vol stric viđet ša ona only"
    assert stem(words.split(), tmp_path / "rules.tsv") == stems.split()
