"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")

    def required(**kinds: type[sa.types.TypeEngine]) -> list[sa.Column]:  # type: ignore[type-arg]
        return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]

    def of_message() -> sa.ForeignKey:
        return sa.ForeignKey("messages.id", ondelete="CASCADE")

    op.create_table(
        "messages",
        sa.Column("id", number, primary_key=True, autoincrement=False),
        *required(mailbox=sa.Text, via=sa.Text, name=sa.Text, received_at=sa.Double, call=sa.JSON, options=sa.JSON),
        *required(status=sa.Text, priority=sa.Integer, attempts=sa.Integer, dispatched=sa.Boolean, result=sa.JSON),
        sa.Index("messages_by_status", "status", "priority", "received_at"),
    )
    op.create_table(
        "contents",
        sa.Column("message_id", number, of_message(), primary_key=True, autoincrement=False),
        *required(words=sa.JSON),
        sa.Column("file", sa.LargeBinary),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", number, primary_key=True),
        sa.Column("message_id", number, of_message(), nullable=False),
        *required(destination=sa.Text, state=sa.Text, due_at=sa.Double, attempts=sa.Integer),
        *required(interruptions=sa.Integer, by_hand=sa.Boolean),
        sa.Column("note", sa.Text),
        sa.Column("ticket", sa.Text),
        sa.Column("mail", sa.LargeBinary),
        sa.Index("deliveries_by_message", "message_id"),
        sa.Index("deliveries_by_state", "state", "due_at"),
        sqlite_autoincrement=True,
    )
    op.create_table("seen", sa.Column("digest", sa.Text, primary_key=True), *required(message_id=sa.BigInteger))
    op.create_table("sources", sa.Column("name", sa.Text, primary_key=True), *required(state=sa.JSON))
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE search USING fts5(terms, detail=none, columnsize=0)")
    else:
        op.execute("CREATE TABLE search (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)")
        op.execute("CREATE INDEX search_by_term ON search USING gin (terms)")
