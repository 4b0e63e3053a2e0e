import os
import shutil
from urllib.parse import urlsplit

import pytest
from helpers import BANJO, CELLO, QUEUE, decided, kbc
from playwright.sync_api import expect, sync_playwright

import kbcomplete

expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        yield browser.new_page(viewport={"width": 1500, "height": 900})
        browser.close()


def log_in(page, graph, address):
    assert graph.endpoint.password not in address
    page.goto(address)
    page.get_by_test_id("password").fill(graph.endpoint.password)
    page.get_by_test_id("connect").click()


def test_a_whole_review_asks_no_other_host(queue, shared_server, page):
    requests = []
    page.on("request", lambda request: requests.append(request))
    log_in(page, queue, kbc("browse", "--no-open", "--home", shared_server.home).stdout.strip())
    frame = page.get_by_test_id("frame").first
    orange = frame.locator("g.relationship:has(path[fill='#E8710A'])")
    expect(orange).to_have_count(len(QUEUE))
    assert {"0.95 UsedFor", "0.75 AtLocation"} <= set(orange.all_text_contents())
    assert set(map(str.strip, frame.locator("g.node").all_text_contents())) == {
        end for one in QUEUE for end in (one.head, one.tail)
    }

    def click(title, shows):
        page.locator("pre.runnable", has_text=f"// {title}\n").click()
        command = ":param" if title.startswith("Pick") else title
        expect(frame.get_by_test_id("frameCommand")).to_contain_text(command)
        expect(frame.get_by_test_id("frameContents")).to_contain_text(shows)

    def fill_in(start, edited, shows):
        page.locator("pre.runnable", has_text=start).click()
        editor = page.get_by_test_id("activeEditor")
        expect(editor).to_contain_text(start)
        editor.locator("textarea").press("ControlOrMeta+a")
        page.keyboard.insert_text(edited)
        page.get_by_test_id("editor-Run").click()
        expect(frame.get_by_test_id("frameContents")).to_contain_text(shows)

    click("Pick the best pending", BANJO.key)
    click("Its evidence", "=1+1 [bold]banjos and music")
    expect(frame).to_contain_text("<i>é")
    click("Its paths", "0.95 UsedFor")
    click("Accept it", "accepted")
    click("Reject it", "false")
    fill_in(":param {key", f':param {{key: "{CELLO.key}", note: "no", reviewer: "web"}}', CELLO.key)
    click("Reject it", "rejected")
    assert decided(queue) == {BANJO: "accepted", CELLO: "rejected"}
    assert [(one.reviewer, one.note) for one in kbcomplete.history(queue, CELLO.key)] == [
        ("web", "no")
    ]
    click("Progress", "0.5")
    click("Undo my last decision", "pending")
    assert decided(queue) == {BANJO: "accepted"}

    fill_in(":param relation", ':param relation => "atlocation"', "atlocation")
    click("Pending of that relation", "rake")
    fill_in(":param concept", ':param concept => "Instrument"', "Instrument")
    click("Around that concept", "kazoo")
    click("List the runs", "run1")
    fill_in(":param run", ':param run => "run1"', "run1")
    click("Pending of that run", "0.85 IsA")
    click("Best pending", "cello")

    elsewhere = [one for one in requests if urlsplit(one.url).hostname not in ("127.0.0.1", None)]
    assert {one.failure for one in elsewhere} <= {"csp"}


def test_the_ready_queries_become_favourites_when_dropped(queue, page, tmp_path):
    file = tmp_path / "kbc.zip"
    log_in(page, queue, kbcomplete.browse(queue, open_browser=False, queries=file))
    expect(page.get_by_role("heading", name="Review candidates")).to_be_visible()
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "kbc.zip"));
            return transfer;
        }""",
        list(file.read_bytes()),
    )
    page.get_by_test_id("stream").dispatch_event("drop", {"dataTransfer": dropped})
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text("kbcomplete", exact=True).click()
    for title in ("Style the candidates", "Accept it", "Undo my last decision"):
        expect(page.get_by_text(title, exact=True)).to_be_visible()


def test_browse_opens_the_address_of_the_users_own_server(sample, shared_server, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert [kbcomplete.browse(sample)] == opened
    assert opened[0].startswith(shared_server.status().browser + "?dbms=bolt")
