"""The ways in. None of them changes its source."""
