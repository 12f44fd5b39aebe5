"""The tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()
_ID = BigInteger().with_variant(Integer, "sqlite")  # only an INTEGER key is SQLite's row number

messages = Table(
    "messages",
    metadata,
    # The time of the call in microseconds, so that the search index lists the newest first without sorting.
    Column("id", _ID, primary_key=True, autoincrement=False),
    Column("mailbox", Text, nullable=False),
    Column("via", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("received_at", Double, nullable=False),
    Column("call", JSON, nullable=False),
    Column("options", JSON, nullable=False),
    Column("status", Text, nullable=False),  # fetching, queued, then a summary's own status
    Column("priority", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("dispatched", Boolean, nullable=False),
    Column("result", JSON, nullable=False),  # a summary's fields, less its words
    Index("messages_by_status", "status", "priority", "received_at"),
)
contents = Table(
    "contents",
    metadata,
    Column("message_id", _ID, ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
    Column("words", JSON, nullable=False),
    Column("file", LargeBinary),
)
deliveries = Table(
    "deliveries",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("message_id", _ID, ForeignKey("messages.id", ondelete="CASCADE"), nullable=False),
    Column("destination", Text, nullable=False),
    Column("state", Text, nullable=False),  # pending, sending, sent, held or failed
    Column("due_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("interruptions", Integer, nullable=False),
    Column("by_hand", Boolean, nullable=False),
    Column("note", Text),
    Column("ticket", Text),  # this and the next are for a phone system's own mail
    Column("mail", LargeBinary),
    Index("deliveries_by_message", "message_id"),
    Index("deliveries_by_state", "state", "due_at"),
    sqlite_autoincrement=True,
)
# It outlasts a deleted message, which would otherwise be taken again from its source.
seen = Table(
    "seen",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("message_id", BigInteger, nullable=False),
)
sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("state", JSON, nullable=False),
)
