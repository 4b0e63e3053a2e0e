import socket
import threading

from helpers import kbc


def test_status_and_stop_start_nothing(tmp_path):
    assert "False" in kbc("db", "status", "--home", tmp_path / "none").stdout
    assert "not running" in kbc("db", "stop", "--home", tmp_path / "none").stdout
    assert not (tmp_path / "none").exists()


def test_a_server_that_hangs_up_is_explained_without_the_drivers_log():
    def hang_up(listener):
        connection, _ = listener.accept()
        with connection:
            connection.recv(20)
            connection.sendall(b"\x00\x00\x04\x05")  # agrees to Bolt 5.4
            connection.recv(1 << 16)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=hang_up, args=(listener,), daemon=True).start()
        uri = f"bolt://127.0.0.1:{listener.getsockname()[1]}"
        (line,) = kbc("candidates", "--uri", uri, succeeds=False).stderr.splitlines()
    assert line.startswith(f"Error: Cannot talk to {uri}") and "defunct" not in line
