"""Checks that everything which runs on a GPU gives there what it gives on the CPU."""
