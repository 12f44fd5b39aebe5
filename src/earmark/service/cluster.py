"""Across machines: the same job, on Procrastinate's queue in PostgreSQL."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from procrastinate import App, PsycopgConnector, RetryStrategy, SyncPsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from sqlalchemy import Connection, func, select, text

from earmark.errors import StoreError
from earmark.service.config import ANY_OTHER, Config
from earmark.service.context import Context
from earmark.service.engine import Engine
from earmark.service.jobs import summarize_message
from earmark.service.store import Store
from earmark.service.store.database import MIGRATING, SERVING

log = logging.getLogger(__name__)

_TASK = "summarize_message"
_HEARTBEAT, _SILENT_FOR = 2.0, 12.0  # seconds; after that long a worker counts as dead


def claim_database(store: Store) -> Connection:
    """Two services would each send everything. The claim lasts as long as this connection."""
    connection = store.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
    if not connection.scalar(select(func.pg_try_advisory_lock(SERVING))):
        raise StoreError("another earmark serve is using this database: on further machines, run earmark worker")
    return connection


def dispatch(context: Context) -> None:
    """A message is stored first and queued after, so a crash between the two only delays it."""
    messages = context.store.messages
    with _queue(context.config, context.store) as queue, context.store.database.changes() as changes:
        while not context.stopping.is_set():
            for message in messages.waiting("queued", 500):
                with suppress(AlreadyEnqueued):
                    job = queue.configure_task(_TASK, queueing_lock=str(message.id), priority=-message.priority)
                    job.defer(number=message.id)
                messages.change(message.id, dispatched=True)
            context.troubles.pop("summarising", None)
            changes.next()


def live_workers(config: Config, store: Store) -> int:
    recent = "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - :seconds * interval '1 second'"
    with _queue(config, store), store.database.reading() as connection:
        return int(connection.scalar(text(recent), {"seconds": _SILENT_FOR}))


def work(config: Config) -> None:
    os.umask(0o077)
    store = Store(config.home, config.database)
    with _queue(config, store):
        engine = Engine(config.recognizer, config.options_for(ANY_OTHER))
    queue = App(connector=PsycopgConnector(conninfo=config.database, min_size=1, max_size=3))

    @queue.task(name=_TASK, retry=RetryStrategy(wait=5))  # only the database can fail here
    def job(number: int) -> None:
        summarize_message(number, config, store, engine)

    async def run() -> None:
        async with queue.open_async():
            rescuing = asyncio.create_task(_rescue(queue))
            log.info("working")
            await queue.run_worker_async(delete_jobs="always", update_heartbeat_interval=_HEARTBEAT)
            rescuing.cancel()

    try:
        asyncio.run(run())
    except ConnectorException as error:
        raise StoreError("the database has gone away") from error
    finally:
        engine.close()


async def _rescue(queue: App) -> None:
    """Puts back the jobs of workers that have died."""
    while True:
        await asyncio.sleep(_HEARTBEAT)
        with suppress(ConnectorException):  # another worker was quicker, or the database is away
            for job in await queue.job_manager.get_stalled_jobs(seconds_since_heartbeat=_SILENT_FOR):
                await queue.job_manager.retry_job(job)
                log.warning("message %s is taken over from a worker that has died", job.task_kwargs["number"])


@contextmanager
def _queue(config: Config, store: Store) -> Iterator[App]:
    """Makes Procrastinate's own tables on first use."""
    with App(connector=SyncPsycopgConnector(conninfo=config.database, min_size=1, max_size=2)).open() as queue:
        with store.database.writing() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATING)))
            if not queue.check_connection():
                queue.schema_manager.apply_schema()
        yield queue
