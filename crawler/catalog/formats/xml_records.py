"""Streams the records of a large XML file with lxml, which loads nothing that the file points to."""

from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from ...common.errors import InputError
from ...readers.archives import Member
from ...readers.compression import as_stream

_START = (b"<", b"\xff\xfe<", b"\xfe\xff\0<")


def root_tag(file: Member) -> str:
    """The root element's `{namespace}name`, or "" if the file is not XML."""
    start = file.head[: 1 << 16].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start.startswith(_START):
        return ""
    parser = etree.XMLPullParser(["start"], resolve_entities="internal")  # type: ignore[arg-type]
    with suppress(etree.XMLSyntaxError):
        parser.feed(start)
    return next((str(each.tag) for _, each in parser.read_events() if isinstance(each, etree._Element)), "")


def xml_records(
    file: Member, tags: tuple[str, ...] = ("*",), only_last: str = ""
) -> Iterator[etree._Element]:
    """Each child of the root that has one of `tags`. It is freed when the next is asked for.

    Of the elements within a record that have the tag `only_last`, all but the last are dropped as they come.
    """
    wanted = [*tags, only_last] if only_last else tags
    events = etree.iterparse(as_stream(file.chunks()), tag=wanted, resolve_entities="internal")
    try:
        for _, element in events:
            if (parent := element.getparent()) is None:
                continue
            if parent.getparent() is None:
                yield element
                del parent[: parent.index(element)]
            elif only_last:
                for earlier in list(element.itersiblings(only_last, preceding=True)):
                    parent.remove(earlier)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{file.where} is truncated or damaged ({error.msg}); get a whole copy.") from error
