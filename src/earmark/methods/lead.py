"""The baseline: the message from its start, for as long as it fits."""

import numpy as np

from earmark.language.reading import Reading
from earmark.methods.scores import Request, Scores


class Lead:
    needs_prosody = False

    def score(self, reading: Reading, request: Request) -> Scores:
        earliness = np.linspace(1, 0, len(reading), endpoint=False)
        sizes = [reading.language.size(word.text) if request.by_ratio else len(word.text) + 1 for word in reading.words]
        gains = earliness * sizes / 10
        # The first word is worth more than any later start could gain, and a second stretch costs more.
        gains[0] += 100
        return Scores(importance=earliness, gains=gains, cut_losses=np.full_like(gains, 20), keeps_callback=False)
