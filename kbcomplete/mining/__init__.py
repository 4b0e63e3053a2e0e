"""The table of candidates, the stages that it passes through, and the commands that run them."""
