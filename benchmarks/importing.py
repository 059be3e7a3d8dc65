"""`odpkit import` on generated dumps: python -m benchmarks.importing [dmoz] [curlie] [replace]"""

import argparse
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from .dumps import directory, write_curlie, write_dmoz
from .harness import odpkit, report

CASES = {  # the file, its writer, the share of listings changed, and the knowledge base
    "dmoz": ("content.rdf.u8.gz", write_dmoz, 0, "kb-dmoz"),
    "curlie": ("curlie-rdf-all.tar.gz", write_curlie, 0, "kb-curlie"),
    "replace": ("curlie-newer.tar.gz", write_curlie, 0.05, "kb-curlie"),
}


def run(case: str, folder: Path, listings: int) -> list[str]:
    name, write, changed, kb = CASES[case]
    dump = folder / f"{listings}-{name}"
    if not dump.exists():
        write(dump, directory(listings, changed=changed))
    if not changed:
        shutil.rmtree(folder / kb, ignore_errors=True)
    measured = odpkit("import", folder / kb, dump, "--json", "--name", kb, *["--replace"] * bool(changed))
    assert json.loads(measured.stdout)["listings"] == listings
    size = (folder / kb / "crawl.db").stat().st_size
    figures = f"{measured.seconds:.0f} s ({measured.cpu_seconds:.0f} s of CPU), {measured.peak_mb:.0f} MB"
    return [f"{case}, {listings:,} listings", f"{figures}; database {size / 1e6:,.0f} MB", "120 s, 500 MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="replace needs curlie before it")
    parser.add_argument("--listings", type=int, default=3_000_000)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the dumps and knowledge bases")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        report([run(case, folder, arguments.listings) for case in arguments.cases])


if __name__ == "__main__":
    main()
