"""Methods score words. Choosing among them is `selection`'s job."""

from pathlib import Path

from earmark.methods.scores import Method


def load_method(name: str, weights: Path | None = None) -> Method:
    if name == "lead":
        from earmark.methods.lead import Lead

        return Lead()
    from earmark.methods.tagger import Tagger

    return Tagger(weights)
