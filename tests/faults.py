"""Tasks that go wrong on purpose. Workers import them from here."""

import os
import re
import time

from crawler.fetch.worker import tasks


def hang():
    re.fullmatch(r"(a+)+b", "a" * 99)  # in C, and holding the interpreter's lock


def add_up(batch):
    """Sum a batch, unless it holds "crash", "hang" or "raise"."""
    print("A task may print.")
    if "crash" in batch:
        os._exit(1)
    if "hang" in batch:
        hang()
    if "raise" in batch:
        raise KeyError("as asked")
    return sum(batch)


def note_pid_and_hang(paths):
    paths[0].write_text(str(os.getpid()))
    hang()


def one_public_address(order):
    """A crawl task in whose worker 127.79.0.1 passes for a public address."""
    from crawler.fetch.http import dns as addresses

    addresses.is_public = "127.79.0.1".__eq__
    return tasks.exchange(order)


def fragile_parser(order):
    """A crawl task in whose worker a page that says CRASH or HANG does just that."""
    from crawler.fetch.site import links

    def read(body):
        if b"CRASH" in body:
            os._exit(1)
        if b"HANG" in body:
            hang()
        return False

    links.may_hold_directives = read
    return tasks.exchange(order)


def delivered_twice(order):
    tasks.exchange(order)
    time.sleep(0.01)
    return tasks.exchange(order)


def buggy(order):
    """A crawl task in whose worker a page that says BUG meets a mistake of ours."""
    from crawler.fetch.site import links

    links.may_hold_directives = lambda body: {}["oops"] if b"BUG" in body else False
    return tasks.exchange(order)


def little_memory(order):
    from crawler.fetch import spool

    spool.MEMORY_BYTES = 0
    return tasks.exchange(order)
