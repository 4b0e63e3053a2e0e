"""A user's own facts: loaded, unloaded, changed by hand, looked up and exported."""

import csv
import io

import pandas
import pytest
from helpers import BANJO, add_candidates, contents, jsonl, kbc, wipe, write
from hypothesis import given, settings
from hypothesis import strategies as st

import kbcomplete
from kbcomplete import InputError, Triple
from kbcomplete.graph.schema import graph_state
from kbcomplete.relations import Relation

HOUSEHOLD = """head,relation,tail,weight,source
Mug,StoredIn,cupboard,2,manual
plate,stored_in,cupboard,"0,5",robot
bread,CutWith,bread knife,,robot
violin,IsA,instrument,3,
vitamin a,StoredIn,fridge,,
loop,StoredIn,loop,,
"""
MUG, VIOLIN = Triple("mug", "StoredIn", "cupboard"), Triple("violin", "IsA", "instrument")


@pytest.fixture
def household(tmp_path):
    return write(tmp_path / "household.csv", HOUSEHOLD)


def facts(graph):
    rows = graph.read("MATCH (a)-[r:!CANDIDATE]->(b) RETURN a.name, type(r), b.name")
    found = {Triple(*row) for row in rows}
    assert len(found) == len(rows)
    return found


def edges(graph):
    return [one for one in contents(graph) if one.startswith('["/c/') and "CANDIDATE" not in one]


def test_a_table_loads_alone_with_its_relations(graph, household):
    report = kbcomplete.load(graph, household)
    assert (report.facts, report.new_relations) == (5, ["StoredIn", "CutWith"])
    assert report.skipped == {"from a term to itself": 1}
    assert {MUG, VIOLIN, ("vitamin a", "StoredIn", "fridge")} < facts(graph)
    shown = pandas.DataFrame(kbcomplete.show(graph, "Cupboard"))
    assert shown[["head", "weight", "source"]].values.tolist() == [
        ["mug", 2, "manual"],
        ["plate", 0.5, "robot"],
    ]
    before = contents(graph)
    assert kbcomplete.load(graph, household).new_facts == 0 and contents(graph) == before


@pytest.mark.parametrize(
    ("name", "wording"),
    [
        ("StoredIn", "is stored in"),
        ("interacts_with", "interacts with"),
        ("location_of", "is location of"),
        ("_hypernym", "has hypernym"),
        ("HasColour", "has colour"),
        ("affects", "affects"),
    ],
)
def test_a_wording_is_made_from_the_name(name, wording):
    assert Relation.named_by_user(name) == Relation(name, wording)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("mug,,cupboard,,", "line 8: '' is no relation"),
        (",StoredIn,cupboard,,", "line 8: '' is no name"),
        ("mug,Candidate,cupboard,,", "line 8: A relation cannot be called"),
        ("mug,StoredIn,cupboard,heavy,", "line 8: The weight 'heavy' is no number"),
        ("mug,StoredIn,cupboard,nan,", "is no number"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(graph, tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        kbcomplete.load(graph, write(tmp_path / "a.csv", HOUSEHOLD + row))
    assert contents(graph) == []


def test_unloading_leaves_the_graph_as_it_was(sample, household):
    before, concepts = edges(sample), graph_state(sample).concepts
    assert VIOLIN in facts(sample)
    kbcomplete.load(sample, household)
    assert kbcomplete.unload(sample, "robot").deleted_facts == 2 and MUG in facts(sample)
    report = kbcomplete.unload(sample, str(household))
    assert (report.facts, report.deleted_facts) == (3, 2)
    assert edges(sample) == before and graph_state(sample).concepts == concepts
    with pytest.raises(InputError, match="sources are: conceptnet"):
        kbcomplete.unload(sample, "household.csv")


def test_unloading_leaves_other_sources_and_decisions(queue, household, tmp_path):
    kbcomplete.accept(queue, BANJO.key)
    kbcomplete.load(queue, household)
    kbcomplete.load(queue, write(tmp_path / "copy.csv", HOUSEHOLD))
    kbcomplete.load(queue, [BANJO], source="banjos")
    history = kbcomplete.history(queue)
    for source in ("household.csv", "banjos", "ConceptNet"):
        kbcomplete.unload(queue, source)
    assert len(facts(queue)) == 6 and {MUG, VIOLIN, BANJO} < facts(queue)
    assert kbcomplete.show(queue, "violin")[0].source == "copy.csv"
    kbcomplete.unload(queue, "copy.csv")
    assert facts(queue) == {BANJO} and kbcomplete.history(queue) == history
    kbcomplete.undo(queue)
    assert facts(queue) == set()


def test_a_removed_fact_stays_out_until_it_is_undone(sample, sample_file, household):
    kbcomplete.load(sample, household)
    before = edges(sample)
    assert kbcomplete.remove(sample, "Violin", "is a", "instrument", note="no").changed
    assert kbcomplete.remove(sample, *VIOLIN).unchanged
    kbcomplete.load(sample, household)
    kbcomplete.load_conceptnet(sample, sample_file)
    assert VIOLIN not in facts(sample)
    assert [(one.status, one.note) for one in kbcomplete.history(sample)] == [("removed", "no")]
    assert [one.status for one in kbcomplete.undo(sample)] == ["reverted"]
    assert edges(sample) == before and kbcomplete.list_candidates(sample, status="all") == []
    with pytest.raises(InputError, match="no fact `mug IsA unicorn`"):
        kbcomplete.remove(sample, "mug", "IsA", "unicorn")
    assert edges(sample) == before and not kbcomplete.graph.concepts.proposed_concepts(sample)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(["add", "remove", "undo", "load", "unload"]), max_size=8))
def test_a_fact_follows_its_last_decision_and_else_its_source(graph, steps):
    wipe(graph)
    kbcomplete.load(graph, [("cup", "StoredIn", "cupboard")], source="other")
    decisions, is_loaded = [], False
    for step in steps:
        is_fact = decisions[-1] == "add" if decisions else is_loaded
        if step == "load":
            is_loaded = bool(kbcomplete.load(graph, [MUG]))
        elif step == "unload" and is_loaded:
            is_loaded = not kbcomplete.unload(graph, "table")
        elif step == "undo" and decisions:
            assert kbcomplete.undo(graph) and decisions.pop()
        elif step == "add" or (step == "remove" and is_fact):
            decisions += [step] * len(getattr(kbcomplete, step)(graph, *MUG).changed)
        assert (MUG in facts(graph)) == (decisions[-1] == "add" if decisions else is_loaded)


def test_a_relation_can_be_reworded_and_made_symmetric(graph):
    kbcomplete.add(graph, "sofa", "Beside", "lamp")
    changed = kbcomplete.change_relation(graph, "beside", wording="stands by", symmetric=True)
    assert changed == kbcomplete.RelationInUse("Beside", 1, True, True, "stands by")
    assert kbcomplete.add(graph, "lamp", "Beside", "sofa").unchanged
    kbcomplete.remove(graph, "lamp", "Beside", "sofa")
    assert facts(graph) == set()
    with pytest.raises(InputError, match="one of ConceptNet's"):
        kbcomplete.change_relation(graph, "IsA", symmetric=True)


@pytest.mark.parametrize(
    "name", ["a`]->() DETACH DELETE head //", "\\u0060 $x", "=1+1", ":RELATION", "/a/b c"]
)
def test_a_relations_name_is_text(graph, tmp_path, name):
    kbcomplete.load(graph, [("ac/dc", name, "=b")])
    add_candidates(graph, [other := Triple("c", name, "d")])
    kbcomplete.accept(graph, other.key)
    assert facts(graph) == {("ac/dc", name, "=b"), other}
    kbcomplete.export(graph, tmp_path / "all.csv", all=True)
    wipe(graph)
    kbcomplete.load(graph, tmp_path / "all.csv")
    assert facts(graph) == {("ac/dc", name, "=b"), other}


def test_ids_get_their_names_and_stay_apart(graph, tmp_path):
    names = write(
        tmp_path / "names.tsv", "01\tbank\tof a river\n02\tBank\tfor money\n03\triver\t\n"
    )
    kbcomplete.load(
        graph, write(tmp_path / "a.tsv", "01\t_beside\t03\n02\t_lends\t04\n"), names=names
    )
    kbcomplete.add(graph, "02", "_beside", "03")
    assert facts(graph) == {
        ("bank (01)", "_beside", "river"),
        ("bank (02)", "_lends", "04"),
        ("bank (02)", "_beside", "river"),
    }


@pytest.mark.parametrize("name", ["all.csv", "all.tsv.gz", "all.jsonl"])
def test_the_whole_graph_loads_back_equal(queue, household, tmp_path, name):
    kbcomplete.load(queue, household)
    kbcomplete.load(
        queue,
        [("7", "Near", "/c/fr/chat")],
        names=write(tmp_path / "n.csv", 'id,name,description\n7,cat flap,"a, b"'),
    )
    kbcomplete.change_relation(queue, "Near", symmetric=True)
    kbcomplete.accept(queue, BANJO.key)
    kbcomplete.remove(queue, *MUG)

    def exported():
        kbcomplete.export(queue, tmp_path / "seen.jsonl", all=True)
        rows = sorted((tmp_path / "seen.jsonl").read_text().splitlines())
        return facts(queue), set(kbcomplete.list_relations(queue)), rows

    before = exported()
    assert kbcomplete.export(queue, tmp_path / name, all=True) == len(before[0])
    wipe(queue)
    kbcomplete.load(queue, tmp_path / name)
    assert exported() == before and '"a, b"' in "".join(before[2])


def test_a_graph_of_version_2_is_read_and_migrated(queue):
    queue.write("MATCH (s:KbcSchema) SET s.version = 2")
    kbcomplete.accept(queue, BANJO.key)
    assert graph_state(queue).version == 2
    kbcomplete.remove(queue, *VIOLIN)
    assert graph_state(queue).version == 3 and BANJO in facts(queue)


def test_only_a_graph_that_held_conceptnet_credits_it(graph, household, sample_file, tmp_path):
    def credited():
        names = ("a.csv", "a.jsonl", "a.tsv", "a.nt")
        for name in names:
            assert kbcomplete.export(graph, tmp_path / name)
        return {"by-sa" in (tmp_path / name).read_text().lower() for name in names}

    def license_of(head):
        kbcomplete.add(graph, head, "StoredIn", "cupboard")
        return graph.read("MATCH ({name: $head})-[r:StoredIn]->() RETURN r.license", head=head)[0][
            0
        ]

    kbcomplete.load(graph, household)
    assert (license_of("jug"), credited()) == ("", {False})
    kbcomplete.load_conceptnet(graph, sample_file)
    assert (license_of("vase"), credited()) == ("cc:by-sa/4.0", {True})
    kbcomplete.unload(graph, "conceptnet")
    assert (license_of("tray"), credited()) == ("cc:by-sa/4.0", {True})


def test_the_commands(own_server_environment, household, tmp_path):
    assert "Created 2 relations" in kbc("load", household).stdout
    assert "(cup StoredIn cupboard) is added" in kbc("add", "cup", "stored in", "cupboard").stdout
    assert "is removed" in kbc("remove", *MUG).stdout
    rows = csv.DictReader(io.StringIO(kbc("show", "cupboard", "--format", "csv").stdout))
    assert [(row["head"], row["status"]) for row in rows] == [
        ("cup", "fact"),
        ("plate", "fact"),
        ("mug", "rejected"),
    ]
    (row,) = jsonl(
        kbc("relations", "CutWith", "--wording", "is sliced with", "--format", "jsonl").stdout
    )
    assert (row["wording"], row["facts"]) == ("is sliced with", 1)
    assert "Wrote 5 facts" in kbc("export", tmp_path / "all.csv", "--all").stderr
    assert "had 2 facts" in kbc("unload", "robot").stdout
