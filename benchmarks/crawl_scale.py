"""The crawler at scale: `python -m benchmarks.crawl_scale latency|memory|heavy|start|kills|pipeline`."""

import base64
import random
import subprocess
import sys
import time

import crawler

from .harness import odpkit, report
from .loopback import serve

CRAWL = sys.executable, "-m", "odpkit", "crawl", "--allow-private"


def latency(sites: int = 50_000) -> None:
    """Default options, HTTPS, 200 ms an answer, and a fifth of the sites dead: half of those stall."""
    fates = 16 * ["alive"] + ["refused", "reset", "stall", "stall"]
    with serve(latency=0.2, https=sites) as web:
        urls = [web.url(number, fates[number % 20]) for number in range(sites)]
        run = odpkit("crawl", kb := web.knowledge_base("kb", urls), "--allow-private")
        status = crawler.crawl_status(kb)
        with crawler.Store(kb) as store:
            times = [
                when for (when,) in store.connection.execute("SELECT fetched_at FROM page_sources ORDER BY 1")
            ]
    middle = times[len(times) // 10 : -len(times) // 10]
    report(
        [
            ("Pages/s", f"{status['pages'] / run.seconds:,.0f}", "1,000"),
            (
                "Pages/s without the first and last tenth",
                f"{len(middle) / (middle[-1] - middle[0]):,.0f}",
                "",
            ),
            ("CPU µs a page", f"{run.cpu_seconds / status['pages'] * 1e6:,.0f}", ""),
            ("Pages, seconds", f"{status['pages']:,}, {run.seconds:.0f}", ""),
            ("Sites", ", ".join(f"{count:,} {name}" for name, count in status["sites"].items()), ""),
            ("Peak memory, MB", f"{run.peak_mb:.0f}", "under 1,000"),
            ("Disk, bytes a page", f"{status['bytes'] / status['pages']:,.0f}", ""),
        ]
    )


def memory() -> None:
    """One page a site; the default delay and concurrency."""
    with serve() as web:
        for sites in (20_000, 200_000):
            kb = web.knowledge_base(f"kb{sites}", [web.url(number) for number in range(sites)])
            run = odpkit("crawl", kb, "--allow-private", "--pages", 1)
            assert crawler.crawl_status(kb)["sites"]["done"] == sites
            report([(f"Peak memory with {sites:,} sites, MB", f"{run.peak_mb:.0f}", "flat, under 1,000")])


def heavy(sites: int = 400, pages: int = 2, seconds: int = 10) -> None:
    """Every site sends pages of 4 MB that hardly compress, each over several seconds, and over HTTPS."""
    with serve(distinct=0, https=sites, rate=4 * 2**20 // seconds) as web:
        paths = ["index.html", *(f"{number}.html" for number in range(1, pages))]
        links = "".join(f'<a href="/{path}">more</a>' for path in paths)
        for old in (web.folder / "PostgreSQL").iterdir():
            old.unlink()
        for path in paths:
            text = base64.b64encode(random.randbytes(3 * 10**6)).decode()
            (web.folder / "PostgreSQL" / path).write_text(f"<title>{path}</title>{links}<p>{text}")
        kb = web.knowledge_base("kb", [web.url(number) for number in range(sites)])
        run = odpkit("crawl", kb, "--allow-private")
        status = crawler.crawl_status(kb)
    report(
        [
            ("Pages, seconds", f"{status['pages']:,}, {run.seconds:.0f}", f"{sites * pages:,}"),
            ("Sites left incomplete", status["incomplete"], ""),
            ("Peak memory, MB", f"{run.peak_mb:.0f}", "under 1,000"),
        ]
    )


def start(listings: int = 3_000_000) -> None:
    """A catalog shaped like the directory: four listings a topic, 40% in World, 7 hosts to 10 sites."""
    count = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {listings})"
    hosts, topics = listings * 7 // 10, listings // 4
    with serve(log=True) as web:
        port = web.ports["alive"]
        with crawler.Store(web.folder / "kb", create=True) as store:
            store.connection.executescript(f"""BEGIN;
                INSERT INTO sources VALUES (1, 'generated', 'odp', '', '', {listings}, '');
                {count} INSERT INTO topics (path) SELECT printf('Top/%s/Subject_%d/Field_%d/Topic_%d',
                    iif(i % 5 < 2, 'World', 'Arts'), i / 5000, i / 50, i) FROM n LIMIT {topics};
                {count} INSERT INTO hosts (name) SELECT printf('127.%d.%d.%d:{port}',
                    100 + i / 62500, i / 250 % 250, 1 + i % 250) FROM n LIMIT {hosts};
                {count} INSERT INTO sites (url, host_id) SELECT printf('http://%s/%d/', name, i), id
                    FROM n JOIN hosts ON id = iif(i <= {hosts}, i, 1 + i * i % 99991);
                {count} INSERT INTO listings
                    (source_id, topic_id, site_id, title, description, priority, content_hash)
                    SELECT 1, 1 + i / 4 % {topics}, 1 + i * 7919 % {listings}, printf('%.25c', 't'),
                    printf('%.110c', 'd'), 0, i FROM n;
                COMMIT;""")
        rows, log = [], web.folder / "requests"
        for what, options in {
            "Start": (),
            "Resume after kill -9": (),
            "With --limit": ("--limit", "9999"),
        }.items():
            began, logged = time.perf_counter(), log.stat().st_size
            with subprocess.Popen([*CRAWL, store.folder, "--delay", "0", *options]) as process:
                while log.stat().st_size == logged and process.poll() is None:
                    time.sleep(0.02)
                rows.append(
                    (f"{what}: seconds to the first request", f"{time.perf_counter() - began:.1f}", "10")
                )
                time.sleep(1)
                process.kill()
            time.sleep(0.3)
        report([*rows, ("`status`, seconds", f"{odpkit('status', store.folder).seconds:.1f}", "")])


def _contents(kb) -> dict:
    with crawler.Store(kb) as store:
        assert store.scalar("PRAGMA integrity_check") == "ok"
        query = """SELECT url, outcome, content_hash, data, (SELECT count(*) FROM pages WHERE site_id = id)
            FROM sites LEFT JOIN bundles ON site_id = id WHERE outcome != 'pending'"""
        return {url: rest for url, *rest in store.connection.execute(query)}


def kills(times: int = 50, sites: int = 2500) -> None:
    """kill -9 at a random moment in the first second of fetching, or for one kill in five, of starting up."""
    chance, committed = random.Random(0), {}
    with serve(log=True, latency=0.01, https=sites) as web:
        urls, log = [web.url(number) for number in range(sites)], web.folder / "requests"
        kb, unbroken = web.knowledge_base("kb", urls), web.knowledge_base("unbroken", urls)
        command = [*CRAWL, kb, "--delay", "0", "--concurrency", "8"]
        for kill in range(times):
            logged = log.stat().st_size
            with subprocess.Popen(command) as process:
                while kill % 5 and log.stat().st_size == logged and process.poll() is None:
                    time.sleep(0.01)
                time.sleep(chance.random())
                assert process.poll() is None, "the crawl ended before its last kill"
                process.kill()
            assert not committed.keys() & log.read_text()[logged:].split(), (
                "a finished site was fetched again"
            )
            now = _contents(kb)
            assert all(now[url] == kept for url, kept in committed.items()), "something committed was lost"
            committed = now
        for each in (kb, unbroken):
            odpkit("crawl", each, "--allow-private", "--delay", 0)
        assert _contents(kb) == _contents(unbroken)
    verdict = "none lost or fetched again; integrity clean; the end result equals an unbroken run's"
    report([(f"{times} kills, {len(committed):,} sites committed between them", verdict, "the same")])


def pipeline(sites: int = 500) -> None:
    """Sites made of two real manuals, with default options, through to an index."""
    with serve(distinct=sites, manuals=("PostgreSQL", "Python")) as web:
        kb = web.knowledge_base("kb", [web.url(number) for number in range(sites)])
        print(odpkit("crawl", kb, "--allow-private").stdout)
        print(f"Indexed in {odpkit('index', kb).seconds:.1f} s.\n{odpkit('status', kb).stdout}")
        for text in ("reclaim the space of dead rows with vacuum", "create an index on a table"):
            print(f"{text}:\n{odpkit('concepts', kb, text, '-k', 3).stdout}")


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (latency, memory, heavy, start, kills, pipeline)}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        raise SystemExit(__doc__)
    benchmarks[sys.argv[1]](*map(int, sys.argv[2:]))
