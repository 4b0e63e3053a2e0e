"""`kbc review` on a pseudo-terminal, read through a terminal emulator."""

import os
import time
from contextlib import suppress

import pexpect
import pyte
import pytest
from helpers import BACKWARDS, BANJO, CELLO, KAZOO, KBC, NEAR, QUEUE, decided, kbc

import kbcomplete
from kbcomplete import Triple
from kbcomplete.review import queue as queue_module


class Terminal:
    def __init__(self, *arguments):
        self.screen = pyte.Screen(100, 24)
        self._stream = pyte.ByteStream(self.screen)
        environment = os.environ | {"TERM": "xterm-256color"}
        self.process = pexpect.spawn(KBC, list(arguments), dimensions=(24, 100), env=environment)

    def type(self, keys, until):
        self.process.send(keys)
        deadline = time.monotonic() + 60
        while until not in (shown := "\n".join(self.screen.display)):
            assert time.monotonic() < deadline, shown
            with suppress(pexpect.TIMEOUT):
                self._stream.feed(self.process.read_nonblocking(1 << 16, 0.1))
        return shown

    def underlined(self, text):
        row = next(place for place, line in enumerate(self.screen.display) if text in line)
        cells = self.screen.buffer[row]
        return "".join(cells[x].data if cells[x].underscore else " " for x in range(100)).split()


@pytest.fixture
def terminal(queue, own_server_environment):
    opened = Terminal("review")
    yield opened
    opened.process.close(force=True)


def test_a_whole_review(terminal, queue):
    shown = terminal.type("", until="quit")
    assert "banjo is used for music" in shown
    assert "=1+1 [bold]banjos and music\\x1b[31m <i>é" in shown
    assert terminal.underlined("=1+1") == ["banjos", "music"]
    assert "is used for music" in shown.partition("The graph says")[2]

    terminal.type('nsaid "aq" x\x7f\rar', until="shed is found at rake")
    assert decided(queue) == {BANJO: "accepted", CELLO: "rejected"}
    assert kbcomplete.history(queue, BANJO.key)[0].note == 'said "aq"'
    terminal.type("u", until="Undone.")
    terminal.type("sd", until="In place of: shed is found at rake")
    terminal.type("cpart\r", until="rake is part of shed")
    terminal.type("a", until="pear is found near violin")

    kbcomplete.reject(queue, NEAR.key, reviewer="second")
    terminal.type("a", until="came first")
    terminal.type("", until="new concept: kazoo")
    terminal.type("a", until="That was the last one.")
    terminal.type("aq", until="2 accepted, 1 corrected, 1 skipped.")
    terminal.process.expect(pexpect.EOF)
    assert terminal.process.wait() == 0
    assert decided(queue) == {
        **dict.fromkeys([BANJO, Triple("rake", "PartOf", "shed"), KAZOO], "accepted"),
        **dict.fromkeys([BACKWARDS, NEAR], "rejected"),
    }


def test_correcting_an_end_a_redundant_fact_and_redo(terminal, queue):
    terminal.type("", until="quit")
    terminal.type("h" + "\x7f" * 5 + "Bass Banjo\r", until="bass banjo is used for music")
    terminal.type("atu", until="Undone. Redundant: cello")
    terminal.type("y", until="shed is found at rake")
    assert decided(queue) == {
        BANJO: "rejected",
        BANJO._replace(head="bass banjo"): "accepted",
        CELLO: "redundant",
    }


def test_an_audit_is_blind_and_asks_before_it_accepts(dense, own_server_environment):
    terminal = Terminal("audit", "--sample", "20", "--precision", "0.6")
    assert "confidence" not in terminal.type("", until="20 to go")
    terminal.type("a" * 20 + "q", until="Accept them?")
    assert len(decided(dense)) == 20
    terminal.process.sendline("y")
    terminal.process.expect(pexpect.EOF, timeout=60)
    assert len(decided(dense)) == 130


def test_a_pasted_text_decides_nothing_and_a_kill_loses_nothing(terminal, queue):
    terminal.type("", until="quit")
    terminal.type("\x1b[200~a rare art\x1b[201~r", until="4 to go")
    terminal.process.kill(9)
    assert decided(queue) == {BANJO: "rejected"}


def test_the_queue_goes_on_past_a_page_without_the_skipped(queue, monkeypatch):
    monkeypatch.setattr(queue_module, "_PAGE", 2)
    sitting, seen = queue_module.Queue(queue, None, {}), []
    while cards := sitting.upcoming():
        seen.append(cards[0].fact)
        sitting.decide(
            [queue_module.Mark(cards[0].key, "skipped" if len(seen) % 2 else "rejected")]
        )
    assert seen == QUEUE


def test_without_a_terminal_it_names_the_commands_for_scripts(queue, own_server_environment):
    assert "kbc accept" in kbc("review", succeeds=False).stderr
