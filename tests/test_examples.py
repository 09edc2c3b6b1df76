"""The programs in examples/, on the data that they generate."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from commands import run

from herring import Components

EXAMPLES = Path(__file__).parent.with_name("examples")
# Each program's last line, and the libraries that it needs.
OUTCOMES = {
    "dask_components.py": ("19999 edges kept; 11281 components at 0.02", "distributed pandas"),
    "deduplicate.py": (
        "the next day, 16 records have gone and 8 are in another cluster",
        "matplotlib pandas pyarrow",
    ),
    "message_log.py": ("the best-linked week ended on 2026-02-20, with 920 people", "matplotlib pandas"),
    "network_failures.py": ("344 failures cut someone off", ""),
    "org_chart.py": ("payroll: {'engineering': 335, 'operations': 230, 'finance': 210}", "polars"),
    "phylogeny.py": ("rooted at cod, herring is 5 branches down, at 14.0", "treeswift"),
    "stream_parquet.py": ("40000 ids in 5000 clusters", "pyarrow"),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_programs_on_tables(name, tmp_path):
    last_line, libraries = OUTCOMES[name]
    for library in libraries.split():
        pytest.importorskip(library)
    status, output, errors = run("python", EXAMPLES / name, cwd=tmp_path)
    assert (status, output.splitlines()[-1:]) == (0, [last_line]), errors
    pictures = [picture.read_bytes()[:4] for picture in tmp_path.glob("*.png")]
    assert pictures == [b"\x89PNG"] * ("matplotlib" in libraries)


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return import_module


def test_the_seven_day_window_equals_a_rebuild_for_each_day(load):
    pytest.importorskip("pandas"), pytest.importorskip("matplotlib")
    example = load("message_log")
    log = example.invent_log()
    for day, largest in example.largest_each_week(log).items():
        week = log[log.sent.between(day - example.WEEK, day)]
        assert Components(week.sender, week.receiver).sizes()[0] == largest


def test_the_linked_records_keep_the_rules(load, tmp_path, capsys):
    pd = pytest.importorskip("pandas")
    pytest.importorskip("matplotlib"), pytest.importorskip("pyarrow")
    load("deduplicate").main(tmp_path / "curve.png", tmp_path / "people")
    records = pd.read_parquet(tmp_path / "people")
    assert records.groupby(["cluster_source", "cluster_row", "source"]).size().max() == 1
    assert "still joined: 0\n" in capsys.readouterr().out
    assert (records.groupby(["cluster_source", "cluster_row"]).person.nunique() == 1).mean() > 0.9


def test_the_report_has_a_typed_row_for_each_person(load, tmp_path):
    pl = pytest.importorskip("polars")
    load("org_chart").main(tmp_path / "report")
    report = pl.read_parquet(tmp_path / "report").drop("manager", "salary")
    assert report.row(0) == ("chief", "Oslo", 475, "chief", "", "")
    assert report.row(7) == ("helpdesk 2", "Riga", 0, "chief", "engineering", "support")


@pytest.mark.parametrize(
    "newick", ["((a,b)x,(c,d)x);", "((1,2),(3,4));", "((1,2)2,(3,4)100);", "((a,b)a,(c,d)0.9)root;"]
)
def test_a_newick_tree_may_repeat_its_inner_labels_and_number_its_leaves(load, newick):
    pytest.importorskip("treeswift")
    tree = load("phylogeny").from_newick(newick)
    first, second, third, _ = leaves = tree.leaves()
    assert "".join(leaves) in ("abcd", "1234") and len(tree) == 7
    assert (tree.distance(first, second), tree.distance(first, third)) == (2, 4)


def test_a_failure_cuts_off_those_that_a_new_network_lacks(load):
    example = load("network_failures")
    links, losses = example.invent_links(), 0
    network = Components(*zip(*links, strict=True), descending=True)
    for u, v, _ in links[::60]:
        before = network.copy().members(example.HEAD_OFFICE)
        lost = example.fail(network, u, v)
        assert set(lost) == set(before) - set(network.copy().members(example.HEAD_OFFICE))
        losses += bool(lost)
    assert losses > 3


@pytest.mark.filterwarnings("ignore")  # Dask's own
def test_a_local_cluster_gives_what_one_process_does(load):
    pd, distributed = pytest.importorskip("pandas"), pytest.importorskip("distributed")
    example = load("dask_components")
    partitions = [example.read_partition(number)[:9000].round(2) for number in range(7)]  # with ties
    partitions[3].loc[0] = -1, -1, 0.5  # a key with only a loop
    whole = pd.concat(partitions)
    alone = Components(whole.u, whole.v, whole.weight)
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster,
        distributed.Client(cluster),
    ):
        spread = example.on_dask(partitions)
    assert list(spread) == list(alone) and pd.DataFrame(spread.merges()).equals(pd.DataFrame(alone.merges()))
    assert all(np.array_equal(spread.labels(at), alone.labels(at)) for at in (0.05, 0.2, None))


def test_a_stream_gives_the_clusters_of_the_whole_table(load, tmp_path):
    pq = pytest.importorskip("pyarrow.parquet")
    example, pairs, labels = load("stream_parquet"), tmp_path / "pairs", tmp_path / "labels"
    example.invent_pairs(pairs, 80_000)
    example.main(pairs, labels)
    pairs, labels = pq.read_table(pairs), pq.read_table(labels)
    whole = Components(pairs["u"], pairs["v"])
    assert labels["id"].to_pylist() == list(whole)
    assert np.array_equal(Components(labels["id"], labels["label"], keys=whole).labels(), whole.labels())
