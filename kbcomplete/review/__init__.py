"""Let reviewers decide on candidates, and export the resulting facts."""
