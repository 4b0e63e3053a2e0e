import os
import shutil
from urllib.parse import urlsplit

import pytest
from helpers import kbc
from playwright.sync_api import expect, sync_playwright

import kbcomplete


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
        yield browser.new_page(viewport={"width": 1300, "height": 800})
        browser.close()


def test_the_browser_draws_the_best_candidates_and_asks_no_other_host(demo, page):
    address = kbc("browse", "--no-open", "--home", demo.home).stdout.strip()
    assert demo.endpoint.password not in address
    requests = []
    page.on("request", lambda request: requests.append(request))
    page.goto(address)
    page.get_by_test_id("password").fill(demo.endpoint.password)
    page.get_by_test_id("connect").click()
    expect(page.get_by_text("relationship.CANDIDATE {")).to_be_visible(timeout=60_000)
    page.get_by_test_id("editor-Run").click()

    best = kbcomplete.list_candidates(demo, limit=15)
    names = {name for one in best for name in (one.head, one.tail)}
    expect(page.locator("g.node")).to_have_count(len(names), timeout=60_000)
    drawn = {text.replace(" ", "") for text in page.locator("g.node").all_text_contents()}
    assert drawn == names
    orange = page.locator("g.relationship:has(path[fill='#E8710A'])").all_text_contents()
    assert len(orange) >= len(best)
    assert {one.relation for one in best} <= set(orange)

    elsewhere = [one for one in requests if urlsplit(one.url).hostname not in ("127.0.0.1", None)]
    assert {one.failure for one in elsewhere} <= {"csp"}


def test_browse_opens_the_address_of_the_users_own_server(sample, shared_server, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    assert [kbcomplete.browse(sample)] == opened
    assert opened[0].startswith(shared_server.status().browser + "?dbms=bolt")
