"""Removes a temporary home when standard input closes, as it does even if its owner is killed."""

import shutil
import sys

from kbcomplete.server.managed import ManagedServer

if __name__ == "__main__":
    sys.stdin.buffer.read()
    ManagedServer(sys.argv[1]).stop()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
