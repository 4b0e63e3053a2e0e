"""An output replaces only what the same command last wrote there."""

from helpers import BANJO, kbc, write

import kbcomplete


def test_the_command_repeats_an_export_and_takes_force(queue, own_server_environment, tmp_path):
    file = write(tmp_path / "a.tsv", "older")
    kbc("export", file, "--force")
    kbcomplete.accept(queue, BANJO.key)
    kbc("export", file)
    assert "--force" in kbc("export", file, "--format", "jsonl", succeeds=False).stderr
    assert file.read_text().startswith("/a/[/r/UsedFor/,/c/en/banjo/")
