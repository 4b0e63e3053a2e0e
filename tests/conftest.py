import os
import shutil
from pathlib import Path

import pytest
from helpers import QUEUE, LocalSite, add_candidates, wipe
from hypothesis import HealthCheck, settings
from web_pages import fill_densely

import kbcomplete

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Two workers share the processor, and threads beyond that only wait for one another.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_graph(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("KBC_HOME", str(tmp_path_factory.mktemp("unused") / "home"))
        # A test that is about the judge names a small one.
        patch.setenv("KBC_JUDGE", "none")
        # These servers live for seconds, too short for optimising or verifying code to pay.
        quick = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions"
        patch.setenv("JDK_JAVA_OPTIONS", f"{quick} -XX:-BytecodeVerificationRemote")
        # Tests use the installed Java. Without one they fail here, and ask no other host for it.
        patch.setenv("CJDK_INDEX_URL", "https://127.0.0.1:1/index.json")
        yield


@pytest.fixture
def new_home(tmp_path):
    """Makes homes, and stops their servers afterwards."""
    homes = []

    def make(name="home"):
        homes.append(tmp_path / name)
        return homes[-1]

    yield make
    for home in homes:
        kbcomplete.ManagedServer(home).stop()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    server = kbcomplete.ManagedServer(tmp_path_factory.mktemp("shared"))
    yield server
    server.stop()


@pytest.fixture
def graph(shared_server, tmp_path):
    """An empty database, reached as a user's own server is, with a home for its models."""
    endpoint = shared_server.start()
    with kbcomplete.connect(
        tmp_path / "models", uri=endpoint.uri, password=endpoint.password
    ) as own:
        wipe(own)
        yield own


@pytest.fixture
def own_server_environment(graph, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", graph.endpoint.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", graph.endpoint.password)
    monkeypatch.setenv("KBC_HOME", str(graph.home))


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory):
    """The demo's facts in ConceptNet's format."""
    return kbcomplete.write_sample(tmp_path_factory.mktemp("sample")).assertions


@pytest.fixture
def sample(graph, sample_file):
    """A graph of one's own with the demo's facts and no candidates."""
    kbcomplete.load_conceptnet(graph, sample_file)
    return graph


@pytest.fixture
def queue(sample, monkeypatch):
    """The demo's facts with the candidates of QUEUE, best first, which owe nothing to a model."""
    monkeypatch.setenv("KBC_REVIEWER", "first")
    add_candidates(sample, QUEUE)
    return sample


@pytest.fixture
def dense(graph, tmp_path):
    """A graph in which most concepts are neighbours, with 130 candidates."""
    fill_densely(graph, tmp_path)
    return graph


@pytest.fixture
def new_tab():
    """Opens tabs of Chromium that share nothing, as those of different reviewers."""
    from playwright.sync_api import expect, sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=30_000)
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[only_loopback])
        yield lambda width=1280, height=720, **options: browser.new_page(
            viewport={"width": width, "height": height}, **options
        )
        browser.close()


@pytest.fixture
def site(tmp_path):
    with LocalSite(tmp_path / "site") as served:
        yield served


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("KBC_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the real data is absent: set KBC_TEST_DATA to its folder")
    return folder
