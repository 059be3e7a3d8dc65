"""A crawl bound by latency on 1, 2 and 4 Dask workers, and what the driver spends on each page."""

import argparse
import time

import psutil

import crawler
import odpkit as application
from tests.cluster import Cluster

from .harness import odpkit, report
from .loopback import serve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=1200)
    parser.add_argument("--concurrency", type=int, default=30)
    arguments = parser.parse_args()
    rows, first = [], 0.0
    with serve(latency=0.2) as web, Cluster(web.folder) as cluster:
        urls = [web.url(number) for number in range(arguments.sites)]
        for workers, added in ((1, 1), (2, 1), (4, 2)):
            cluster.add_workers(added)
            kb = web.knowledge_base(f"kb{workers}", urls)
            options = "--delay", 0, "--concurrency", arguments.concurrency, "--scheduler", cluster.address
            seconds = odpkit("crawl", kb, "--allow-private", *options).seconds
            pages, first = crawler.crawl_status(kb)["pages"], first or seconds
            rows.append((workers, f"{pages:,}", f"{seconds:.1f}", f"{first / seconds:.2f}x"))
        report(rows, ["Workers", "Pages", "Seconds", "Speed-up (target: 3.4x at 4)"])

        # At full speed, with this process as the driver.
        kb = web.knowledge_base("full", [web.url(number) for number in range(4000)])
        scheduler = psutil.Process(cluster.scheduler.pid)
        with application.dask_executor(cluster.address) as executor:
            before = time.process_time(), sum(scheduler.cpu_times()[:2])
            pages = crawler.crawl(kb, executor=executor, allow_private=True, delay=0, concurrency=300).pages
            after = time.process_time(), sum(scheduler.cpu_times()[:2])
        costs = (f"{(b - a) / pages * 1e6:.0f}" for a, b in zip(before, after, strict=True))
        report(zip(("Driver", "Scheduler"), costs, strict=True), ["Process", "CPU µs a page"])


if __name__ == "__main__":
    main()
