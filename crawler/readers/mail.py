"""Mail and news messages, decoded to their subject and body."""

import re

from ..common.errors import InputError
from .archives import Member
from .encoding import decode_text

_HEADERS = re.compile(rb"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*)+")


def is_mail(file: Member) -> bool:
    """Whether the file is named as a message, or begins with headers that give a sender and a subject."""
    headers = _HEADERS.match(file.head, 0, 50_000)
    names = b"\n" + headers[0].lower() if headers else b""
    return file.suffix == ".eml" or (b"\nfrom:" in names and b"\nsubject:" in names)


def read_mail(data: bytes, where: str) -> tuple[str, str, bool]:
    """The subject, the body, and whether the body is HTML. Other headers and attachments are left out."""
    from email import message_from_bytes, policy

    try:
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
        subject = " ".join(str(message.get("subject", "")).split())
        body = message.get_body(("plain", "html"))
    except (ValueError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"{where} is not a well-formed mail message; correct or remove it.") from error
    if body is None:
        return subject, "", False
    content = body.get_payload(decode=True)
    assert isinstance(content, bytes)
    try:
        text = content.decode(body.get_content_charset("ascii"))
    except ValueError, LookupError:  # mail often names no charset, or a wrong one
        text = decode_text(content)
    return subject, text, body.get_content_subtype() == "html"
