import re

from helpers import ROOT, kbc


def test_after_the_demo_an_empty_home_points_to_it(demo):
    complaint = kbc("candidates", "--home", demo.home.parent, succeeds=False).stderr
    assert complaint.endswith(f"--home {demo.home}\n")


def test_the_examples_in_the_api_page_run(
    trained, own_server_environment, sample_file, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda _: True)
    (tmp_path / "assertions.csv").write_bytes(sample_file.read_bytes())
    (tmp_path / "captions.txt").write_text("A banjo makes music.")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.S):
        exec(example, names)
    assert names["result"].added == 1
    assert names["hidden"].shape == (2, 32)
