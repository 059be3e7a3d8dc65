"""Undoes a response's Content-Encoding, within a limit on the decoded size."""

import zlib
from compression import zstd

import brotli

_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_MAX_LAYERS = 3
_ZSTD_WINDOW_LOG = 23  # 8 MiB, the most that RFC 9659 lets a server ask for
_PIECE = 16 * 1024  # input is fed in pieces, so that damage costs only what follows it


def decompress(raw: bytes, encoding: str, limit: int) -> tuple[bytes, bool]:
    """Return up to `limit` bytes of the body, and whether that is all of it.

    Servers misstate their encodings, so gzip and zstd are known by their first bytes alone.
    """
    declared = [each.strip() for each in encoding.lower().replace("\n", ",").split(",")]
    body, whole = raw, True
    for _ in range(_MAX_LAYERS):
        coding = declared.pop() if declared else ""
        if body.startswith(_GZIP):
            body, complete = _inflate(body, zlib.MAX_WBITS | 16, limit)
        elif body.startswith(_ZSTD):
            body, complete = _unzstd(body, limit)
        elif coding == "deflate":  # which servers send with and without zlib's header
            body, complete = _inflate(body, zlib.MAX_WBITS if body[:1] == b"x" else -zlib.MAX_WBITS, limit)
        elif coding == "br":
            body, complete = _unbrotli(body, limit)
        elif coding in ("compress", "x-compress"):
            return b"", False
        else:
            break
        whole &= complete
    return body[:limit], whole and len(body) <= limit


def _inflate(raw: bytes, window: int, limit: int) -> tuple[bytes, bool]:
    body, stream = bytearray(), zlib.decompressobj(window)
    for start in range(0, len(raw), _PIECE):
        piece = raw[start : start + _PIECE]
        while piece:
            if stream.eof:
                if not piece.startswith(_GZIP[: len(piece)]):
                    return bytes(body), True
                stream = zlib.decompressobj(window)
            try:
                body += stream.decompress(piece, limit + 1 - len(body))
            except zlib.error:
                return bytes(body), False
            if len(body) > limit:
                return bytes(body), False
            piece = stream.unused_data
    return bytes(body), stream.eof


def _unbrotli(raw: bytes, limit: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    try:
        return stream.process(raw, output_buffer_limit=limit + 1), stream.is_finished()
    except brotli.error:
        return b"", False


def _unzstd(raw: bytes, limit: int) -> tuple[bytes, bool]:
    stream = zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})
    try:
        return stream.decompress(raw, limit + 1), stream.eof
    except zstd.ZstdError:
        return b"", False
