"""Fits each method to a corpus."""
