"""The HTTP API and the inbox."""

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware

from earmark import __version__
from earmark.service.context import Context
from earmark.service.web import api, monitoring, pages, transcriptions, twilio
from earmark.service.web.credentials import Credentials
from earmark.service.web.gate import FORM_OVERHEAD, Gate
from earmark.service.web.problems import explain

_SIGNED_IN_DAYS = 30


def make_app(context: Context, credentials: Credentials) -> FastAPI:
    http = context.config.http
    app = FastAPI(
        title="Earmark",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.context, app.state.credentials, app.state.uploads = context, credentials, 0
    bearer = [Depends(HTTPBearer(auto_error=False))]  # only for the docs: Gate checks it
    most = context.config.most_bytes + FORM_OVERHEAD
    for router in (api.uploads, api.router, transcriptions.router, monitoring.router):
        app.include_router(router, dependencies=bearer, max_body_size=most)
    for router in (monitoring.open_router, twilio.router, pages.open_router, pages.uploads, pages.router):
        app.include_router(router, max_body_size=most)
    app.mount("/static", StaticFiles(packages=[(__name__, "static"), ("earmark.writers.report", "static")]))
    for kind in (HTTPException, RequestValidationError, OperationalError, OSError):
        app.add_exception_handler(kind, explain)
    app.add_middleware(Gate, credentials=credentials, config=context.config)
    app.add_middleware(
        SessionMiddleware,
        secret_key=credentials.cookie_key,
        session_cookie=f"earmark-{http.port}",  # cookies do not tell ports apart
        max_age=_SIGNED_IN_DAYS * 86400,
    )
    return app
