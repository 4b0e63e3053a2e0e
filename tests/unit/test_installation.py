"""Fetching Neo4j's jars, and finding Java."""

import hashlib
import json
import os
import tarfile
import time
from functools import partial

import cjdk
import pytest
from helpers import write

import kbcomplete
from kbcomplete.server import jars, java


@pytest.fixture
def repository(site, tmp_path, monkeypatch):
    pins = ""
    for name in ("one.jar", "two.jar"):
        content = write(site.folder / name, name * 1000).read_bytes()
        pins += f"{hashlib.sha256(content).hexdigest()} {len(content)} {name}\n"
    monkeypatch.setattr(jars, "LOCK_FILE", write(tmp_path / "jars.lock", pins))
    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KBC_MAVEN_URL", site.url)
    return site


def test_only_missing_jars_are_fetched(repository):
    folder = jars.jar_folder()
    write(folder / "two.jar", "cut")
    assert jars.jar_folder() == folder == jars.jar_folder()
    assert (folder / "two.jar").read_text() == "two.jar" * 1000
    assert sorted(repository.requests) == ["/one.jar", "/two.jar", "/two.jar"]


def test_a_jar_with_another_checksum_is_not_kept(repository, tmp_path):
    write(repository.folder / "two.jar", "bad.jar" * 1000)
    with pytest.raises(kbcomplete.ServerError, match=r"two\.jar does not match its checksum"):
        jars.jar_folder()
    assert not list((tmp_path / "cache").rglob("*two.jar*"))


def test_pinned_jars_have_distinct_names():
    names = [line.rpartition("/")[2] for line in jars.LOCK_FILE.read_text().splitlines()]
    assert len(set(names)) == len(names) > 200


def test_an_unsupported_java_is_passed_over_and_the_remedy_named(tmp_path, monkeypatch):
    write(tmp_path / "java", "#!/bin/sh\necho 'openjdk version \"11.0.2\"' >&2\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)

    def offline(**_):
        raise cjdk.InstallError("no network")

    monkeypatch.setattr(cjdk, "java_home", offline)
    with pytest.raises(kbcomplete.ServerError, match=r"needs Java 17 or 21.*apt install"):
        java.find_java.__wrapped__()
    monkeypatch.setattr(cjdk, "java_home", lambda **_: tmp_path / "temurin")
    assert java.find_java.__wrapped__() == str(tmp_path / "temurin" / "bin" / "java")


def test_a_fetched_java_needs_no_network_a_week_later(site, tmp_path, monkeypatch):
    with tarfile.open(site.folder / "jre.tgz", "w:gz") as archive:
        archive.add(write(tmp_path / "java", ""), "jre/bin/java")
    versions = {"jdk@temurin-jre": {"21.0.1": f"tgz+{site.url}/jre.tgz"}}
    write(site.folder / "index.json", json.dumps({"linux": {"amd64": versions}}))
    local = {"index_url": f"{site.url}/index.json", "cache_dir": tmp_path / "cjdk"}
    local |= {"os": "linux", "arch": "amd64", "_allow_insecure_for_testing": True}
    monkeypatch.setattr(cjdk, "java_home", partial(cjdk.java_home, **local))
    fetched = java._fetch_java()
    for file in (tmp_path / "cjdk").rglob("*"):
        os.utime(file, (time.time() - 7 * 86400,) * 2)
    site.requests.clear()
    assert (java._fetch_java(), site.requests) == (fetched, [])


def test_too_many_requests_are_no_network_fault(repository):
    repository.answer = (429, {})
    with pytest.raises(kbcomplete.ServerError, match="too many requests"):
        jars.jar_folder()
