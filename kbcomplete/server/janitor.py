"""Stop the server of a temporary home and remove the home, once standard input closes.

This runs as a separate process. Its input is a pipe from the process that uses the home, and the
pipe closes even if that process is killed.
"""

import shutil
import sys

from kbcomplete.server.managed import ManagedServer

if __name__ == "__main__":
    sys.stdin.buffer.read()
    ManagedServer(sys.argv[1]).stop()
    shutil.rmtree(sys.argv[1], ignore_errors=True)
