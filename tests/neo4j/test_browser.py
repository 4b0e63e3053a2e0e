"""Neo4j Browser in Chromium, 1280 pixels wide."""

from urllib.parse import urlsplit

from helpers import BANJO, decided, kbc
from playwright.sync_api import expect

import kbcomplete
from kbcomplete import list_candidates
from kbcomplete.review.web.api import Sittings
from kbcomplete.review.web.server import running_page
from kbcomplete.server.browser_guide import ready_queries


class Browser:
    def __init__(self, tab, graph, address):
        assert graph.endpoint.password not in address
        self.tab, self.requests = tab, []
        tab.on("request", lambda request: self.requests.append(request))
        tab.goto(address, wait_until="commit")
        tab.get_by_test_id("password").fill(graph.endpoint.password)
        tab.get_by_test_id("connect").click()
        self.frame = tab.get_by_test_id("frame").first
        self.edges = self.frame.locator("g.relationship")
        self.candidates = self.frame.locator("g.relationship:has(path[fill='#E8710A'])")

    def click(self, title, shows):
        self.tab.locator("pre.runnable", has_text=f"// {title}\n").click()
        self._shows(title, shows)

    def fill_in(self, title, typed, shows):
        """Put a query in the editor, replace the words in its first quotes, and run it."""
        self.tab.locator("pre.runnable", has_text=f"// {title}\n").click()
        editor = self.tab.get_by_test_id("activeEditor")
        (query,) = [one for one in ready_queries().values() if one.startswith(f"// {title}\n")]
        before, example, after = query.split('"', 2)
        expect(editor).to_contain_text(f'"{example}"')
        editor.locator("textarea").press("ControlOrMeta+a")
        self.tab.keyboard.insert_text(f'{before}"{typed}"{after}')
        self.tab.get_by_test_id("editor-Run").click()
        self._shows(title, shows)

    def _shows(self, title, text):
        expect(self.frame.get_by_test_id("frameCommand")).to_contain_text(title)
        expect(self.frame.get_by_test_id("frameContents")).to_contain_text(text)

    def let_settle(self):
        """Wait for the picture's layout, which gives no sign of having ended."""
        self.tab.wait_for_timeout(2000)

    def check_that_the_picture_is_legible(self):
        """Every concept is on screen, under no panel, and has letters of 10 pixels or more."""
        self.let_settle()
        is_on_top = """node => {
            const { x, y, width, height } = node.getBoundingClientRect();
            const found = (part) => document.elementFromPoint(x + width / 2, y + part * height);
            return [0.2, 0.8].every((part) => found(part)?.closest("g.node"));
        }"""
        for node in self.frame.locator("g.node").all():
            assert node.evaluate(is_on_top)
            assert node.locator("text").first.bounding_box()["height"] >= 10

    def names(self):
        return {"".join(text.split()) for text in self.frame.locator("g.node").all_text_contents()}


def ends(candidates):
    return {end.replace(" ", "") for one in candidates for end in (one.head, one.tail)}


def test_every_view_of_a_dense_graph(dense, shared_server, new_tab):
    address = kbc("browse", "--no-open", "--home", shared_server.home).stdout.strip()
    browser = Browser(new_tab(), dense, address.replace("127.0.0.1", "localhost", 1))
    best = list_candidates(dense, limit=3)
    expect(browser.edges).to_have_text([one.relation for one in best])
    assert browser.names() == ends(best)
    browser.check_that_the_picture_is_legible()

    used = list_candidates(dense, relations=["UsedFor"])
    kbcomplete.reject(dense, used[0].key)
    browser.fill_in("Pending of a relation", "Used For", "UsedFor")
    expect(browser.edges).to_have_text(["UsedFor"] * 3)
    assert browser.names() == ends(used[1:4])
    browser.fill_in(
        "Pending of a relation", "liked", "No pending candidate has the relation liked."
    )
    browser.fill_in("Around a concept", "the Living Rooms", "AtLocation")
    expect(browser.edges).to_have_count(15)
    browser.check_that_the_picture_is_legible()
    browser.fill_in("Around a concept", "moon", "The graph has no concept moon.")
    browser.fill_in("Pending of a run", "run1", "CANDIDATE")
    browser.fill_in("Paths behind a candidate", best[0].key, "RelatedTo")
    expect(browser.candidates).to_have_count(1)
    browser.fill_in("Evidence of a candidate", "", "No candidate has that key.")
    browser.fill_in("Evidence of a candidate", f"key: {best[0].key}", best[0].evidence[0])
    sentence = browser.frame.get_by_text(best[0].evidence[0]).bounding_box()
    assert sentence["x"] + sentence["width"] < 1280
    browser.click("List the runs", "run1")
    browser.click("Progress", "acceptance")

    assert set(decided(dense)) == {used[0].triple}
    hosts = ("127.0.0.1", "localhost", None)
    elsewhere = [one for one in browser.requests if urlsplit(one.url).hostname not in hosts]
    assert {one.failure for one in elsewhere} <= {"csp"}


def test_an_edge_or_a_row_leads_to_its_candidate_on_the_page(dense, shared_server, new_tab):
    context = new_tab(permissions=["clipboard-read", "clipboard-write"]).context
    best = list_candidates(dense, limit=9)
    with kbcomplete.connect(shared_server.home) as managed:
        address = kbcomplete.browse(managed, open_browser=False)
    with running_page(Sittings(dense, None, {})) as running:
        page = context.pages[0]
        page.goto(running.address)
        with context.expect_page() as opened:
            page.evaluate("window.open()")
        browser = Browser(opened.value, dense, address)
        expect(browser.candidates).to_have_count(3)
        browser.let_settle()
        browser.candidates.last.locator("text").click(force=True)
        row = browser.frame.locator("tr", has=browser.tab.get_by_text("key", exact=True))
        row.locator("[title*='Copy']").click()
        (clicked,) = [one for one in best if one.key in row.inner_text()]
        page.bring_to_front()
        page.keyboard.press("ControlOrMeta+v")
        expect(page.locator("article")).to_have_attribute("data-key", clicked.key)
        page.keyboard.press("a")
        expect(page.locator("#status.saved")).to_contain_text("Accepted")

        browser.tab.bring_to_front()
        browser.click("Best pending, as a list", best[8].key)
        with context.expect_page() as opened:
            browser.frame.locator(f"a[href$={best[8].key}]").click()
        expect(opened.value.locator("article")).to_have_attribute("data-key", best[8].key)
        opened.value.keyboard.press("r")
        expect(opened.value.locator("#status.saved")).to_contain_text("Rejected")
    assert decided(dense) == {clicked.triple: "accepted", best[8].triple: "rejected"}
    browser.click("Best pending, as a list", "Run kbc review --web")


def test_no_ready_query_writes_or_needs_a_parameter(queue):
    for query in ready_queries().values():
        assert queue.read(query)  # A read transaction refuses any write.


def test_the_ready_queries_become_favourites_when_dropped(queue, new_tab, tmp_path):
    file = tmp_path / "kbc.zip"
    browser = Browser(new_tab(), queue, kbcomplete.browse(queue, open_browser=False, queries=file))
    tab = browser.tab
    expect(tab.get_by_role("heading", name="Review candidates")).to_be_visible()
    dropped = tab.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "kbc.zip"));
            return transfer;
        }""",
        list(file.read_bytes()),
    )
    tab.get_by_test_id("stream").dispatch_event("drop", {"dataTransfer": dropped})
    tab.get_by_test_id("navigationFavorites").click()
    tab.get_by_text("kbcomplete", exact=True).click()
    for title in ("Set up the pictures", "Around a concept", "Best pending, as a list"):
        expect(tab.get_by_text(title, exact=True).first).to_be_visible()
    tab.get_by_text("Best pending, as a list", exact=True).first.click()
    tab.get_by_test_id("editor-Run").click()
    expect(browser.frame).to_contain_text(BANJO.key)
    expect(browser.frame).to_contain_text("<i>é")


def test_browse_opens_the_address_of_the_users_own_server(sample, shared_server, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert [kbcomplete.browse(sample)] == opened
    assert opened[0].startswith(shared_server.status().browser + "?dbms=bolt")
