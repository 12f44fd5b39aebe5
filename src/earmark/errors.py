"""The errors that Earmark raises on purpose. Each message is one line that names the cause."""


class EarmarkError(Exception):
    """The base of all the others."""


class InputError(EarmarkError, ValueError):
    """A recording, transcript or other file cannot be used."""


class SettingsError(EarmarkError, ValueError):
    """An option has a value that cannot work."""


class OutputError(EarmarkError, OSError):
    """A clip or a report cannot be written."""


class ModelError(EarmarkError, RuntimeError):
    """A model cannot be fetched, built or loaded."""


class RecognitionError(EarmarkError, RuntimeError):
    """There is speech, but no word could be made out."""


class DeliveryError(EarmarkError, RuntimeError):
    """A gateway or a mail program did not take a message."""


class StoreError(EarmarkError, RuntimeError):
    """The service's database cannot be opened."""
