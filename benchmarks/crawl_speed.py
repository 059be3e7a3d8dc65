"""Pages a second for the whole `crawl` command over HTTPS, beside Scrapy and Crawlee: the median round."""

import argparse
import sys
from pathlib import Path

import crawler

from .harness import measure, odpkit, report
from .loopback import serve

TARGETS = {"scrapy": 6, "crawlee": 3}


def one_round(web, urls: list[str], number: int) -> dict:
    """Each crawler's run, and the pages that it stored."""
    runs = {}
    for name, options in {"odpkit": (), "odpkit --workers 1": ("--workers", 1)}.items():
        kb = web.knowledge_base(f"kb{number}-{len(runs)}", urls)
        run = odpkit("crawl", kb, "--allow-private", "--delay", 0, *options)
        runs[name] = run, crawler.crawl_status(kb)["pages"]
    for peer in TARGETS:
        script = Path(__file__).with_name("crawl_peers.py")
        run = measure([sys.executable, "-P", script, peer, "urls", f"{peer}{number}.db"], cwd=web.folder)
        runs[peer] = run, int(run.stdout.split()[-1])
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    with serve(distinct=arguments.sites, https=arguments.sites) as web:
        urls = [web.url(number) for number in range(arguments.sites)]
        (web.folder / "urls").write_text("\n".join(urls))
        rounds = [one_round(web, urls, number) for number in range(arguments.rounds)]
    runs = {
        name: sorted((each[name] for each in rounds), key=lambda r: r[0].seconds)[len(rounds) // 2]
        for name in rounds[0]
    }
    rates = {name: pages / run.seconds for name, (run, pages) in runs.items()}
    rows = []
    for name, (run, pages) in runs.items():
        lead = f"{rates['odpkit'] / rates[name]:.1f}x ({TARGETS[name]}x)" if name in TARGETS else ""
        cost = f"{run.cpu_seconds / pages * 1e6:,.0f}", f"{run.peak_mb:,.0f}"
        rows.append([name, f"{pages:,}", f"{run.seconds:.1f}", f"{rates[name]:,.0f}", *cost, lead])
    report(rows, ["Crawler", "Pages", "Seconds", "Pages/s", "CPU µs a page", "MB", "odpkit's lead (target)"])


if __name__ == "__main__":
    main()
