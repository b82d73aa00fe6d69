"""An input's bytes, as blocks of whole lines in UTF-8."""

import codecs
import gzip
import io
import os
import select
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

import numpy as np

from ._arrays import is_valid_utf8

BLOCK_BYTES = 2 << 20
SAMPLE_BYTES = 256 << 10
RECORD_LIMIT = 64 << 20
COLUMN_LIMIT = 16_384  # as in Excel
_PAUSE_SECONDS = 0.002

Block = tuple[int, bytes]  # the number of its first line, and lines that each end in LF


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `TableReader`, which documents them."""

    format: str | None = None
    encoding: str = "utf-8"
    text: str | int | None = None
    label: str | int | None = None
    header: bool | None = None
    sheet: str | None = None
    tabular: bool = False
    verbatim: bool = False


def count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def check_record_size(size: int, line: int) -> None:
    if size > RECORD_LIMIT:
        raise ValueError(
            f"line {line} starts a record of over {RECORD_LIMIT >> 20} MB, which is the limit; "
            "is a closing quote or a line end missing?"
        )


def check_width(count: int) -> None:
    if count > COLUMN_LIMIT:
        raise ValueError(f"it has over {COLUMN_LIMIT:,} columns, which is the limit")


@contextmanager
def decoding(encoding: str, line: int = 1, where: str = "") -> Iterator[None]:
    """Word a failure to decode bytes that begin on `line`."""
    try:
        yield
    except UnicodeDecodeError as error:
        line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise ValueError(
            f"{where}line {line} is not valid {encoding}; name the file's encoding with --encoding "
            "(such as windows-1250, windows-1251 or utf-16)"
        ) from None


class Source:
    """A file or standard input, gzipped or not. `stack` closes what it opens."""

    def __init__(self, path: str, options: ReadOptions, stack: ExitStack) -> None:
        self.path, self.options, self._stack = path, options, stack
        self.progress: float | None = None  # the share read so far, where the size is known
        self.is_paused = False  # whether the next read may have to wait
        try:
            "".encode(options.encoding)
        except LookupError:
            raise ValueError(f"--encoding {options.encoding} is not a known text encoding") from None
        if path != "-" and os.path.isdir(path):
            return
        file = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
        self._file = cast(io.BufferedReader, file)
        self._size = os.fstat(self._file.fileno()).st_size if self._file.seekable() else 0
        self._stream: Any = self._file
        if self._file.peek(2).startswith(b"\x1f\x8b"):
            self._stream = stack.enter_context(gzip.GzipFile(fileobj=self._file))
        self.magic = self._stream.peek(8)[:8]
        self._start = self._stream.tell() if self._size else 0
        self._blocks = self._split()
        self._ahead: deque[Block] = deque()

    def _read(self) -> bytes:
        """A block's worth of bytes, or less when a pipe pauses, so that its lines are answered meanwhile."""
        is_typed = self._file.isatty()
        if self._size or self._stream is not self._file or (os.name == "nt" and not is_typed):
            return self._stream.read(BLOCK_BYTES)
        parts, size = [], 0
        while size < BLOCK_BYTES and (part := self._file.read1(1 << 16)):
            parts.append(part)
            size += len(part)
            self.is_paused = is_typed or not select.select([self._file], [], [], _PAUSE_SECONDS)[0]
            if self.is_paused:
                break
        return b"".join(parts)

    def _split(self) -> Iterator[Block]:
        encoding = self.options.encoding
        decoder = codecs.getincrementaldecoder(encoding)()
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        line, rest, seen_lf, more = 1, bytearray(), False, True
        while more:
            data = self._read()
            more = bool(data)
            if not is_utf8:
                with decoding(encoding, line):
                    data = decoder.decode(data, final=not more).encode()
            if self._size:
                self.progress = self._file.tell() / self._size
            seen_lf = seen_lf or b"\n" in data
            # CR alone ends lines only in a file without LF; the last may be half a CRLF.
            if not seen_lf and (b"\r" in data or rest.endswith(b"\r")):
                data, rest = bytes(rest + data), bytearray()
                data = data[:-1].replace(b"\r", b"\n") + data[-1:]
            if not more and rest + data not in (b"", codecs.BOM_UTF8):
                data += b"\n"
            if end := data.rfind(b"\n") + 1:
                block, rest = b"".join([rest, memoryview(data)[:end]]), bytearray(data[end:])
                if is_utf8 and not is_valid_utf8(block):  # decoding is slower, but says where it fails
                    with decoding(encoding, line):
                        block.decode()
                yield line, block.removeprefix(codecs.BOM_UTF8) if line == 1 else block
                line += count_lines(block)
            else:
                rest += data
                check_record_size(len(rest), line)

    def head(self, size: int = 1) -> bytes:
        """The first lines, at least `size` bytes if there are as many. `blocks` still gives them."""
        parts = [block for _, block in self._ahead]
        while sum(map(len, parts)) < size and (block := next(self._blocks, None)):
            parts.append(block[1])
        head = b"".join(parts)
        self._ahead = deque([(1, head)] if parts else [])
        return head

    def sample(self) -> str:
        """The lines from which the layout is judged, the same however a pipe delivers them."""
        head = self.head(SAMPLE_BYTES + 1)
        return head[: head.find(b"\n", SAMPLE_BYTES) + 1 or None].decode()

    def blocks(self) -> Iterator[Block]:
        while self._ahead:
            yield self._ahead.popleft()
        yield from self._blocks

    def passes(self) -> Iterator[Iterator[Block]]:
        """The blocks, twice over. A pipe's are kept in a temporary file in between."""
        if self._size:
            yield self.blocks()
            self._stream.seek(self._start)
            yield self._split()
            return
        kept = self._temporary_file()
        sizes = [(line, kept.write(block)) for line, block in self.blocks()]
        for _ in range(2):
            kept.seek(0)
            yield ((line, kept.read(size)) for line, size in sizes)

    def seekable(self) -> BinaryIO:
        """The bytes as a file with random access, for formats that keep their index at the end."""
        if self._size and self._stream is self._file:
            return self._file
        copy = self._temporary_file()
        shutil.copyfileobj(self._stream, copy)
        copy.seek(0)
        return copy

    def _temporary_file(self) -> BinaryIO:
        return self._stack.enter_context(tempfile.TemporaryFile())
