"""Health and metrics."""

import time

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from earmark.service.web.access import Caller, Service

open_router = APIRouter()
router = APIRouter()


@open_router.get("/health")
def health(service: Service, response: Response) -> dict[str, str]:
    """200, or 503 while the database or a part of the service is failing. It needs no token, and says no more."""
    service.store.messages.backlog()
    if service.troubles:
        response.status_code, response.headers["Retry-After"] = 503, "30"
    return {"status": "failing" if service.troubles else "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Service, visitor: Caller) -> Response:
    """For Prometheus, with the admin's token."""
    if visitor.mailbox is not None:
        raise HTTPException(403, "the metrics need the admin's token")
    store, registry = service.store, CollectorRegistry()
    statuses = dict.fromkeys(("fetching", "queued", "ok", "no_speech", "error"), 0) | store.messages.counts()
    states = dict.fromkeys(("pending", "sending", "sent", "held", "failed"), 0) | store.deliveries.counts()
    for name, about, label, counts in (
        ("messages", "Stored messages", "status", statuses),
        ("deliveries", "Deliveries", "state", states),
        ("failing", "Parts of the service that are failing", "part", dict.fromkeys(service.troubles, 1)),
    ):
        gauge = Gauge(f"earmark_{name}", about, [label], registry=registry)
        for value, count in counts.items():
            gauge.labels(value).set(count)
    oldest = store.deliveries.waiting_since()
    for name, about, amount in (
        ("mails_waiting", "Mails that have not been passed on", len(service.mail_queue.tickets("new"))),
        ("oldest_undelivered_seconds", "Age of the oldest undelivered message", time.time() - oldest if oldest else 0),
    ):
        Gauge(f"earmark_{name}", about, registry=registry).set(amount)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
