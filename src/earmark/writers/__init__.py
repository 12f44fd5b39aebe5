"""Turns results into what other programs and devices take."""
