from concurrent.futures import ThreadPoolExecutor

import pytest

import crawler
import indexer
from odpkit import cluster as dask
from tests.cluster import Cluster
from tests.web import Web, gaps, make_kb, page, redirect, small_site, stored, wait_until

pytest.importorskip("distributed")

SUBJECTS = ["golf clubs", "tennis rackets", "violin strings", "garden roses"]


@pytest.fixture
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


def test_workers_die_and_join_and_the_result_is_that_of_one_machine(cluster, tmp_path, caplog):
    victim, _ = cluster.add_workers(2)
    options = {"allow_private": True, "delay": 0.05, "concurrency": 4}
    with Web() as web, ThreadPoolExecutor() as background, dask.dask_executor(cluster.address) as executor:
        shared = web.site({"*": lambda request: page(request.path)})
        sites = [web.site(small_site(f"{SUBJECTS[number % 4]} {number}", 6)) for number in range(24)]
        sites += [web.site({"/": redirect(f"{shared.url}/{number}")}) for number in range(8)]
        listings = [(SUBJECTS[number % 4], site.url) for number, site in enumerate(sites)]
        here, there = make_kb(tmp_path / "here", listings), make_kb(tmp_path / "there", listings)
        run = background.submit(crawler.crawl, there, executor=executor, **options)
        wait_until(lambda: sum(len(site.log) for site in sites) > 40)
        victim.kill()
        cluster.add_workers(1)
        assert run.result().sites == {"done": 32}
        assert "Lost tcp" in caplog.text
        assert min(gap for site in (shared, *sites) for gap in gaps(site.log)) >= 0.05
        indexer.build_index(there, executor=executor, latent=0)
        crawler.crawl(here, allow_private=True, delay=0)
    indexer.build_index(here, latent=0)
    assert stored(there) == stored(here)
    assert list(indexer.export_concepts(there)) == list(indexer.export_concepts(here))


def test_a_cluster_that_cannot_work_says_why(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(dask, "_FIRST_WORKER", 0)
    with pytest.raises(crawler.InputError, match="no workers"):
        dask.dask_executor(cluster.address)
    (tmp_path / "odpkit-0.0.1.dist-info").mkdir()
    (tmp_path / "odpkit-0.0.1.dist-info" / "METADATA").write_text("Name: odpkit\nVersion: 0.0.1\n")
    cluster.add_workers(1, path=tmp_path)
    with pytest.raises(crawler.InputError, match=r"has odpkit 0\.0\.1"):
        dask.dask_executor(cluster.address)
    cluster.scheduler.kill()
    cluster.scheduler.wait()
    monkeypatch.setattr(dask, "_CONNECT_TIMEOUT", 0.5)
    for address in (cluster.address, "nonsense://"):
        with pytest.raises(crawler.InputError, match="No Dask scheduler"):
            dask.dask_executor(address)
