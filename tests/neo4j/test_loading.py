import gzip
import hashlib

import pytest
from helpers import contents, kbc, load_triples, row, write

import kbcomplete
from kbcomplete.graph.importing import loading
from kbcomplete.graph.schema import graph_state

ODD_TERMS = ["null", "nan", "007", 'a\\"b', "it's", "`})_delete_n", "a,b;c", "café", "x\u2028y"]
TEXT = row("IsA", "/c/en/dog", "/c/en/pet") + "".join(
    row("RelatedTo", f"/c/en/{term}", "/c/en/dog", dataset=term, sources=[{"a": term, "b": "/s/x"}])
    for term in ODD_TERMS
)


@pytest.fixture
def dump(tmp_path):
    return write(tmp_path / "dump.csv", TEXT)


def test_importer_and_bolt_make_one_graph_and_a_second_load_keeps_it(new_home, graph, dump):
    with kbcomplete.connect(new_home("a home, with (odd) ünits")) as managed:
        first = kbcomplete.load_conceptnet(managed, dump)
        imported = contents(managed)
        second = kbcomplete.load_conceptnet(managed, dump)
        assert (first.method, first.new_facts) == ("importer", 10)
        assert (second.method, second.new_facts) == ("bolt", 0)
        assert contents(managed) == imported
    assert kbcomplete.load_conceptnet(graph, dump).method == "bolt"
    assert contents(graph) == imported
    names = {name for (name,) in graph.read("MATCH (c:Concept) RETURN c.name")}
    assert names == {"dog", "pet", *(term.replace("_", " ") for term in ODD_TERMS)}
    assert graph_state(graph).version == 3


def test_merged_senses_keep_every_origin_by_either_way_in(new_home, graph, tmp_path):
    senses = row("IsA", "/c/en/dog/n", "/c/en/pet", weight=2, dataset="/d/a", license="by")
    file = write(tmp_path / "caf\udce9.csv", TEXT + senses)
    with kbcomplete.connect(new_home()) as managed:
        for one in (managed, graph):
            assert kbcomplete.load_conceptnet(one, file).source == "caf\\xe9.csv"
        assert contents(managed) == contents(graph)
    (fact,) = graph.read("MATCH ()-[f:IsA]->() RETURN f.weight, f.weights, f.datasets, f.licenses")
    assert fact.values() == [2, [2, 1], ["/d/a", ""], ["by", ""]]


@pytest.mark.long
def test_a_running_server_is_refilled_only_while_it_is_empty(new_home, dump, monkeypatch):
    monkeypatch.setattr(loading, "RESTART_PAYS_FROM", 0)
    with kbcomplete.connect(new_home()) as managed:
        managed.write("CREATE (:Note)")
        with pytest.raises(kbcomplete.GraphError, match="holds other data"):
            kbcomplete.load_conceptnet(managed, dump)
        managed.write("MATCH (n:Note) DELETE n")
        assert kbcomplete.load_conceptnet(managed, dump).method == "importer"
        assert graph_state(managed).facts == 10


def test_a_second_file_adds_to_the_graph_and_keeps_ids(graph, tmp_path):
    load_triples(graph, tmp_path, [("dog", "IsA", "pet")])
    before = kbcomplete.concept_ids(graph, ["dog", "pet"])
    report = load_triples(graph, tmp_path, [("cat", "IsA", "pet"), ("dog", "IsA", "pet")])
    assert (report.facts, report.new_facts) == (2, 1)
    assert kbcomplete.concept_ids(graph, ["dog", "pet", "cat"]) == [*before, 2]


def test_a_truncated_file_leaves_the_graph_as_it_was(graph, tmp_path, own_server_environment):
    load_triples(graph, tmp_path, [("cat", "IsA", "pet")])
    before = contents(graph)
    cut = write(tmp_path / "cut.csv.gz", gzip.compress(TEXT.encode())[:-9])
    assert "cut.csv.gz is truncated" in kbc("load-conceptnet", cut, succeeds=False).stderr
    assert contents(graph) == before


def test_the_command_says_where_it_wrote_and_what_it_skipped(graph, tmp_path):
    file = write(tmp_path / "dump.csv", TEXT + row("IsA", "/c/fr/chat", "/c/fr/animal"))
    uri, password = graph.endpoint.uri, graph.endpoint.password
    done = kbc("load-conceptnet", file, "--uri", uri, NEO4J_PASSWORD=password)
    assert uri in done.stderr
    assert "Loaded 10 facts (10 new)" in done.stdout
    assert "Skipped 1 rows: in another language." in done.stdout


def test_an_interrupted_load_is_not_used_until_it_is_repeated(graph, dump, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loading, "import_over_bolt", interrupt)
        kbcomplete.load_conceptnet(graph, dump)
    with pytest.raises(kbcomplete.GraphError, match=r"dump\.csv .* has not finished"):
        kbcomplete.mine(graph, write(dump.with_name("text.txt"), "A dog is a pet."))
    kbcomplete.load_conceptnet(graph, dump)
    assert kbcomplete.list_candidates(graph) == []


def test_other_data_is_joined_only_when_asked_and_never_if_it_has_concepts(graph, dump):
    graph.write("CREATE (:Concept {id: 0, title: 'theirs'})")
    with pytest.raises(kbcomplete.GraphError, match="that kbc did not write"):
        kbcomplete.load_conceptnet(graph, dump, share_database=True)
    graph.write("MATCH (n:Concept) REMOVE n:Concept SET n:Invoice")
    with pytest.raises(kbcomplete.GraphError, match="--share-database"):
        kbcomplete.load_conceptnet(graph, dump)
    assert len(contents(graph)) == 1
    assert kbcomplete.load_conceptnet(graph, dump, share_database=True).new_facts == 10
    assert graph.read("MATCH (n:Invoice) RETURN n.title")[0][0] == "theirs"


def test_a_newer_schema_is_refused(graph, dump):
    kbcomplete.load_conceptnet(graph, dump)
    graph.write("MATCH (s:KbcSchema) SET s.version = 4")
    for call in (kbcomplete.list_candidates, lambda own: kbcomplete.load_conceptnet(own, dump)):
        with pytest.raises(kbcomplete.GraphError, match="schema version 4"):
            call(graph)


def test_downloads(graph, site, tmp_path, monkeypatch):
    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "cache"))
    packed = write(site.folder / "dump.csv.gz", gzip.compress(TEXT.encode())).read_bytes()
    for path, message in [("absent", "HTTP status 404"), ("cut/dump.csv.gz", "cut short")]:
        with pytest.raises(kbcomplete.InputError, match=message):
            kbcomplete.load_conceptnet(graph, f"{site.url}/{path}")
    assert kbcomplete.load_conceptnet(graph, f"{site.url}/dump.csv.gz?a=b").source == "dump.csv.gz"

    monkeypatch.setattr(loading, "OFFICIAL_URL", f"{site.url}/dump.csv.gz")
    with pytest.raises(kbcomplete.InputError, match="does not match its checksum"):
        kbcomplete.load_conceptnet(graph)
    assert not list((tmp_path / "cache" / "downloads").iterdir())
    monkeypatch.setattr(loading, "OFFICIAL_SHA256", hashlib.sha256(packed).hexdigest())
    site.requests.clear()
    assert [kbcomplete.load_conceptnet(graph).facts for _ in range(2)] == [10, 10]
    assert len(site.requests) == 1
