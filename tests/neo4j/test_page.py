"""`kbc review --web` in Chromium."""

import socket
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from helpers import BACKWARDS, BANJO, CELLO, KAZOO, NEAR, add_candidates, decided, kbc
from playwright.sync_api import expect
from web_pages import is_within, served

import kbcomplete
from kbcomplete import Triple, history, list_candidates
from kbcomplete.review.web.api import Sittings
from kbcomplete.review.web.server import running_page


class Reviewer:
    """Someone at the page, who uses only the keyboard."""

    def __init__(self, tab, address, name=None):
        self.tab, self.errors, self.hosts = tab, [], set()
        tab.on("pageerror", lambda error: self.errors.append(error))
        tab.on("request", lambda request: self.hosts.add(urlsplit(request.url).hostname))
        tab.goto(address)
        self.card = tab.locator("article")
        expect(self.card).to_be_visible()
        if name:
            tab.locator("#reviewer").fill(name)
            tab.keyboard.press("Enter")

    def press(self, keys, *, saved=None, shows=None, warns=None):
        for key in keys.split():
            self.tab.keyboard.press(key)
        for where, text in (("#status.saved", saved), ("main", shows), ("#trouble", warns)):
            if text:
                expect(self.tab.locator(where)).to_contain_text(text)

    def enter(self, key, text, **expected):
        self.press(key)
        self.tab.keyboard.type(text)
        self.submit(**expected)

    def submit(self, **expected):
        self.press("Enter", **expected)
        expect(self.tab.locator("dialog[open]")).to_have_count(0)

    def sees(self, candidate):
        expect(self.card).to_have_attribute("data-key", candidate.key)

    def rows(self):
        expect(self.tab.locator(".checklist")).to_be_visible()
        return self.tab.locator(".checklist li").all()


@pytest.fixture
def page(queue):
    with running_page(Sittings(queue, None, {})) as running:
        yield running


@pytest.mark.parametrize("server", ["managed", "own"])
def test_two_reviewers_empty_a_dense_queue(dense, shared_server, new_tab, monkeypatch, server):
    monkeypatch.setenv("NEO4J_PASSWORD", dense.endpoint.password)
    where = ("--home", shared_server.home) if server == "managed" else ("--uri", dense.endpoint.uri)
    best = list_candidates(dense)
    with served("review", *where) as command:
        one, other = (Reviewer(new_tab(), command.address, name) for name in ("one", "other"))
        one.press("a", saved="Accepted")
        other.sees(best[0])
        other.press("r", warns="came first")
        expect(other.tab.locator("#trouble")).to_contain_text("accepted by one")
        other.sees(best[1])
        other.press("r", saved="Rejected")

        # Undo takes back one step of one's own, whatever has been decided elsewhere since.
        kbcomplete.accept(dense, [candidate.key for candidate in best[-40:]], reviewer="one")
        one.press("u", saved="Undone")
        one.sees(best[0])
        one.press("u", warns="Nothing of this sitting")
        assert len(decided(dense)) == 41
        one.press("y", saved="Accepted")
        one.sees(best[2])

        for reviewer, key, relation in ((one, "t", "UsedFor"), (other, "a", "AtLocation")):
            reviewer.press("f")
            reviewer.tab.locator("[name=relations]").select_option(relation)
            reviewer.submit()
            for candidate in list_candidates(dense, relations=[relation]):
                reviewer.sees(candidate)
                reviewer.press(key)
            reviewer.press("", shows="Nothing here is left")
        one.tab.get_by_text("Finish").click()
        assert command.wait(30) == 0
        assert "1 rejected" in command.stdout.read()
    assert len(decided(dense)) == len(best)
    by = {decision.key: (decision.reviewer, decision.status) for decision in history(dense)}
    assert [by[candidate.key] for candidate in best[:2]] == [
        ("one", "accepted"),
        ("other", "rejected"),
    ]
    assert {(candidate.relation, *by[candidate.key]) for candidate in best[2:-40]} == {
        ("UsedFor", "one", "redundant"),
        ("AtLocation", "other", "accepted"),
    }
    assert (one.errors + other.errors, one.hosts | other.hosts) == ([], {"127.0.0.1"})


def test_corrections_notes_search_and_history(queue, page, new_tab):
    me = Reviewer(new_tab(), page.address)
    expect(me.card.locator("h2")).to_have_text("banjo is used for music")
    expect(me.card.locator(".evidence")).to_contain_text("<i>é")
    expect(me.card.locator(".evidence mark")).to_have_text(["banjos", "music"])
    me.enter("l", "The Folk Music", shows="banjo is used for folk music")
    me.enter("n", "<img src=x> & more", shows="Note: <img src=x> & more")
    me.press("a", saved="Corrected to: banjo is used for folk music")
    me.press("s", saved="Skipped")
    me.press("d a", saved="Corrected to: rake is found at shed")
    me.enter("/", "kazoo", shows="new concept: kazoo")
    me.press("t", saved="Redundant")
    assert decided(queue) == {
        **dict.fromkeys([BANJO, BACKWARDS], "rejected"),
        BANJO._replace(tail="folk music"): "accepted",
        Triple("rake", "AtLocation", "shed"): "accepted",
        KAZOO: "redundant",
    }

    me.tab.reload()
    me.press("", shows="Nothing here is left")
    me.press("u", saved="Undone")
    me.press("p", shows="acceptance")
    me.press("i", shows="<img src=x> & more")
    assert not me.tab.locator("main img, main i").count()
    me.tab.locator("tr", has_text="folk music").get_by_text("Take back").click()
    me.press("", saved="is pending")
    assert set(decided(queue)) == {BACKWARDS, Triple("rake", "AtLocation", "shed")}
    assert not me.errors


def test_a_pasted_key_or_a_link_leads_to_that_candidate(queue, page, new_tab):
    me = Reviewer(new_tab(permissions=["clipboard-read", "clipboard-write"]), page.address)

    def paste(text, **expected):
        me.tab.evaluate("text => navigator.clipboard.writeText(text)", text)
        me.press("ControlOrMeta+v", **expected)

    paste("a rare art", warns="No candidate has a key like that")
    paste(f"key: {NEAR.key}", shows="pear is found near violin")
    me.press("r", saved="Rejected: pear")
    me.tab.goto(f"{page.address.partition('#')[0]}#{NEAR.key}")
    me.press("", shows="This one is rejected by first already.")
    me.press("a s", shows="banjo")
    assert decided(queue) == {NEAR: "rejected"}


def test_a_double_click_is_one_step(queue, page, new_tab):
    me = Reviewer(new_tab(), page.address)
    me.press("a", saved="banjo")
    me.tab.locator("#actions [data-key=r]").dblclick(delay=50)
    me.press("", saved="Rejected: cello")
    me.tab.locator("#actions [data-key=u]").dblclick(delay=50)
    me.sees(CELLO)
    me.press("s", saved="Skipped")
    assert decided(queue) == {BANJO: "accepted"}


@pytest.mark.parametrize("size", [(1280, 720), (400, 700)])
def test_a_checklist_decides_only_what_is_on_screen(dense, new_tab, size):
    with running_page(Sittings(dense, None, {"concept": "living room"})) as page:
        me = Reviewer(new_tab(*size, color_scheme="dark"), page.address)
        assert me.tab.evaluate("document.documentElement.scrollWidth") == size[0]
        me.press("3")
        rows = me.rows()
        keys = [row.get_attribute("data-key") for row in rows]
        assert 2 < len(keys) < len(list_candidates(dense, tail="living room"))
        screen = me.tab.locator("main").bounding_box()
        assert all(is_within(row.bounding_box(), screen) for row in rows)
        me.press("r t Shift+A Enter", saved="1 redundant, 1 rejected")
        assert {one.key: status for one, status in decided(dense).items()} == dict(
            zip(keys, ["rejected", "redundant", *["accepted"] * len(keys)], strict=False)
        )
        expect(me.tab.locator(f"li[data-key={keys[0]}]")).to_have_count(0)
        me.press("u", saved="Undone")
    assert not decided(dense)


def test_a_lost_connection_shows_nothing_as_saved(queue, page, new_tab):
    me = Reviewer(new_tab(), page.address)
    me.tab.route("**/api/*", lambda route: route.abort())
    me.press("a", warns="may not be saved")
    me.press("a a")
    expect(me.tab.locator("#status")).to_be_empty()
    assert not decided(queue)
    me.tab.unroute("**/api/*")
    me.press("", warns="Connected again")
    me.sees(BANJO)


def test_the_card_has_paths_and_facts_about_other_forms(queue, new_tab):
    plural = Triple("violins", "UsedFor", "concerts")
    add_candidates(queue, [plural])
    path = "violins IsA instrument; instrument AtLocation concerts"
    queue.write("MATCH ()-[c {key: $key}]->() SET c.paths = [$path]", key=plural.key, path=path)
    with running_page(Sittings(queue, None, {"search": "concert"})) as page:
        me = Reviewer(new_tab(), page.address)
        expect(me.card).to_contain_text("violin is used for music")
        expect(me.card.locator("svg")).to_contain_text("IsA →AtLocation →instrument")


def test_only_the_page_itself_with_the_secret_is_served(queue, page):
    root, _, secret = page.address.partition("#secret=")
    port, allowed = urlsplit(root).port, {"Authorization": f"Bearer {secret}"}
    listening = psutil.Process().net_connections()
    assert {one.laddr.ip for one in listening if one.laddr.port == port} == {"127.0.0.1"}

    def decide(headers, body=None):
        asked = {"sitting": "a", "marks": [[BANJO.key, "accepted"]]}
        return requests.post(f"{root}api/decide", json=body or asked, headers=headers).status_code

    assert decide({}) == decide({"Authorization": "Bearer é"}) == 401
    assert decide(allowed | {"Origin": "http://127.0.0.1:1"}) == 403
    assert decide(allowed | {"Origin": "null"}) == 403
    assert decide(allowed | {"Host": f"other.invalid:{port}"}) == 400
    for marks in ([["k", "accepted"]], [[BANJO.key, "liked"]], "all"):
        assert decide(allowed, {"sitting": "a", "marks": marks}) == 400
    assert not decided(queue)
    assert decide(allowed) == 200

    ticket = page.address_for_once.partition("#ticket=")[2]
    assert requests.post(f"{root}secret", data=ticket).json() == {"secret": secret}
    assert requests.post(f"{root}secret", data=ticket).status_code == 401
    assert secret not in str(queue.read("MATCH (schema:KbcSchema) RETURN properties(schema)"))


def test_a_taken_port_and_a_wrong_filter_are_named(queue, own_server_environment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in kbc("review", "--web", "--port", port, succeeds=False).stderr
    assert "Liked" in kbc("review", "--web", "--relation", "Liked", succeeds=False).stderr
