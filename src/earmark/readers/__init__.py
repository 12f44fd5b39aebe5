"""Bytes to a recording, a transcript or a list of contacts."""
