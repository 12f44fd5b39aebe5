"""The service: takes voicemails from a phone system, stores them, and tells their owners."""
