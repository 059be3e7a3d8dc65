"""`odpkit pack`: an index as one small read-only file."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from crawler import output_file

from .search.files import INDEX, MANIFEST, PACK_MARK, is_pack, write_build
from .search.index import Index
from .search.packing import pack_latent, pack_postings


def pack_index(kb: str | os.PathLike[str], output: str | os.PathLike[str]) -> Path:
    """Write the index of a knowledge base to one file, which opens wherever a knowledge base is read.

    The file holds every concept and attribute, with rounded weights. It holds no listing and no page.
    """
    index = Index.open(kb)
    files = index.files
    with output_file(output, is_pack, [kb]) as draft, TemporaryDirectory(dir=draft.parent) as scratch:
        contents = {
            name: files.array(name) if name.endswith(".npy") else files.json(name)
            for name in files.manifest["files"]
        }
        if "postings.data.npy" in files:  # otherwise it is a pack already
            contents = {
                name: contents[name] for name in contents if not name.startswith(("postings", "latent"))
            }
            contents |= pack_postings(index.postings)
            contents |= {} if index.latent is None else pack_latent(index.latent)
        facts = {key: files.manifest[key] for key in files.manifest if key not in ("id", "format", "files")}
        write_build(Path(scratch), INDEX, contents, facts)
        with ZipFile(draft, "w") as pack:
            for name in [MANIFEST, *contents]:  # with no dates, so that equal indexes give equal files
                pack.writestr(ZipInfo(name), Path(scratch, name).read_bytes(), ZIP_DEFLATED)
            pack.comment = PACK_MARK
    return Path(output)
