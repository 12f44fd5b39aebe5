"""Twilio's recording callback."""

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool

from earmark.errors import InputError
from earmark.service.intake.twilio import is_signed, take_recording
from earmark.service.web.access import Service

router = APIRouter(max_body_size=64_000)


@router.post("/twilio/recording", status_code=204)
@router.get("/twilio/recording", status_code=204, include_in_schema=False)
async def twilio_recording(request: Request, service: Service) -> None:
    """Its credential is `X-Twilio-Signature`. The address may carry `mailbox`, `From`, `To` and `CallerName`."""
    config, query = service.config, request.scope["query_string"].decode("latin-1")
    form = [(name, str(value)) for name, value in (await request.form()).multi_items()]
    url = f"{config.http.public_url}/twilio/recording" + (f"?{query}" if query else "")
    signature = request.headers.get("X-Twilio-Signature", "")
    if not (config.twilio and is_signed(signature, url, form, config.twilio.auth_token)):
        raise HTTPException(403, "the signature does not match: check [twilio], and public_url under [http]")
    try:
        await run_in_threadpool(take_recording, service, config.twilio, dict([*request.query_params.items(), *form]))
    except InputError as error:
        raise HTTPException(422, str(error)) from error
