"""Looking at candidates."""
