"""A Parquet file's CRC-32, kept in its own footer, so that damage shows before Polars parses it."""

from __future__ import annotations

import zlib

KEY = "seqframe.crc32"
BLANK = "00000000"  # the value while the sum is taken
_BEFORE_VALUE = KEY.encode() + b"\x18\x08"  # in Thrift's compact form: the next field, of 8 bytes


def sealed(footer: bytes, crc: int) -> bytes:
    """The footer with the sum in place of the blank. `crc` is that of all the bytes before it."""
    start = footer.rindex(_BEFORE_VALUE) + len(_BEFORE_VALUE)
    return footer[:start] + b"%08x" % zlib.crc32(footer, crc) + footer[start + len(BLANK) :]


def fails(file: bytes) -> bool:
    """Whether the file has a sum that its bytes do not give."""
    marker = file.rfind(_BEFORE_VALUE)
    if marker < 0:
        return False
    start = marker + len(_BEFORE_VALUE)
    end = start + len(BLANK)
    crc = zlib.crc32(memoryview(file)[:start])
    crc = zlib.crc32(BLANK.encode() + file[end:], crc)
    return file[start:end] != b"%08x" % crc
