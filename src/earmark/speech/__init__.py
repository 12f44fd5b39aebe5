"""Sound to words: voice activity, recognition, word times, confidence and prosody."""
