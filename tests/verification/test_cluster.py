"""Searches on a real Dask cluster of two processes, bound to loopback."""

import os

import pytest

distributed = pytest.importorskip("distributed")


def test_a_search_survives_a_killed_worker(run, statements_file, tmp_path):
    killed = tmp_path / "killed"
    # The workers cannot import either file, as on another machine.
    statements_file("LIMIT = 13\ndef edges(graph): return graph.number_of_edges()", "beside.py")
    path = statements_file(f"""
        import os, pathlib, signal
        import beside

        @em.statement
        def few_edges(graph):
            mark = pathlib.Path({str(killed)!r})
            if len(graph) == 6 and os.getpid() != {os.getpid()} and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGTERM)
            return em.at_most(beside.edges(graph), beside.LIMIT)

        @em.statement
        def commutes_slowly(chain):
            return em.at_least(em.commute_time(chain, 0, 1), 2)
    """)
    arguments = ("search", path, "--graphs", 6, "--format", "json")
    alone = run(*arguments)
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path),
    ) as cluster:
        shared = run(*arguments, "--scheduler", cluster.scheduler_address)
    assert killed.exists()
    assert shared[:2] == alone[:2] and alone.status == 1
