"""The review page: a small web server on loopback, and the files that it serves."""
