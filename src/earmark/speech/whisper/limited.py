"""Hears a window again with only a few words allowed, and gives several readings with their chances.

Whisper writes a phone number in tokens of up to four digits, and drops or merges some. Held to one digit a token,
it is right more often, and its probabilities say which digit is in doubt.
"""

import heapq
from collections.abc import Sequence

from earmark.models.sessions import softmax
from earmark.records import Floats
from earmark.speech.whisper.decoding import Windows

Tokens = tuple[int, ...]

_MOST_BRANCHES, _MOST_TOKENS = 7, 20
_WORTH_FOLLOWING = 0.005


def readings(window: Windows, language: str, words: Sequence[str], before: str, after: str) -> dict[str, float]:
    """What may stand between the texts `before` and `after`.

    Each branch is followed greedily to its end; then comes the likeliest turning not yet taken.
    """
    model = window.model
    allowed = sorted({token for word in words for token in model.tokens(word)})
    endings = sorted({model.spec.end, *model.tokens("."), *model.tokens("。"), *model.tokens(after)[:1]} - {*allowed})
    opening = (*model.spec.prompt(language), *model.tokens(before))
    cached: Tokens = ()
    found: dict[Tokens, float] = {}
    turnings: list[tuple[float, Tokens]] = [(-1.0, ())]
    for _ in range(_MOST_BRANCHES):
        if not turnings or -turnings[0][0] < _WORTH_FOLLOWING:
            break
        negated, tokens = heapq.heappop(turnings)
        chance, likeliest = -negated, max(found, key=found.__getitem__, default=())
        ahead: dict[Tokens, Floats] = {}
        while len(tokens) < _MOST_TOKENS:
            if tokens not in ahead:
                # After one changed digit the rest is mostly as before, so one step checks all of it.
                guess = tokens + likeliest[len(tokens) :]
                wanted, known = opening + guess, len(opening) + len(tokens) - 1
                shared = next((n for n in range(known) if cached[n : n + 1] != wanted[n : n + 1]), known)
                logits, cached = window.encoded.feed([wanted[shared:]], shared)[0][0, known - shared :], wanted
                ahead = {guess[: len(tokens) + n]: row for n, row in enumerate(logits)}
            chances = softmax(ahead[tokens][allowed + endings if tokens else allowed])
            going_on, ending = chances[: len(allowed)], float(chances[len(allowed) :].sum())
            if chance * ending > 1e-5:
                found[tokens] = chance * ending
            best, *others = going_on.argsort()[::-1][:4].tolist()
            for n in others if going_on[best] > ending else [best, *others]:
                heapq.heappush(turnings, (-chance * float(going_on[n]), (*tokens, allowed[n])))
            if going_on[best] <= ending:
                break
            chance, tokens = chance * float(going_on[best]), (*tokens, allowed[best])
    return {model.tokenizer.decode(list(tokens)): chance for tokens, chance in found.items()}
