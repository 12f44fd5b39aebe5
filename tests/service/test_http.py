import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import openai
import pytest
from conftest import DATA, EXAMPLE, ROOT, silence, write_wav
from fastapi.routing import iter_route_contexts
from prometheus_client.parser import text_string_to_metric_families
from running import Mock, Service, eventually
from twilio.request_validator import RequestValidator

from earmark.evaluation.corpus import read_corpus
from earmark.service.config import load_config
from earmark.service.context import Context
from earmark.service.store import Store
from earmark.service.web import make_app
from earmark.service.web.credentials import Credentials
from earmark.training.tagger.examples import marked_examples

SHORT = (DATA / "short.flac").read_bytes()
PUBLIC = "https://pbx.example.org/earmark"


@pytest.fixture(scope="module")
def twilio():
    return Mock(EXAMPLE.read_bytes())


@pytest.fixture(scope="module")
def service(tmp_path_factory, twilio):
    config = f"""
        most_megabytes = 2
        most_minutes = 0.75
        http.public_url = "{PUBLIC}"
        twilio = {{account_sid = "AC1", auth_token = "t0ken", url = "http://{twilio.address}"}}
        mailboxes = {{8001 = {{addresses = ["+15550100"]}}, 8002 = {{}}}}
    """
    with Service(tmp_path_factory.mktemp("service"), config) as running:
        yield running


@pytest.fixture
def stranger(service):
    return httpx2.Client(base_url=service.url, trust_env=False)


def upload(client, content, name="a.wav", **fields):
    return client.post("/api/summarize", files={"file": (name, content)}, data=fields)


def signed_in(service, mailbox):
    client = httpx2.Client(base_url=service.url, trust_env=False)
    page = client.post("/sign-in", data={"token": service.token(mailbox)}, follow_redirects=True).text
    return client, page.partition('name="form_key" value="')[2].partition('"')[0]


def test_an_upload_gives_what_the_command_line_gives_and_can_be_fetched_and_deleted(service, tiny):
    answer, expected = upload(service.api, EXAMPLE.read_bytes()), tiny.summarize(EXAMPLE).to_json()
    fields = ("status", "language", "summary", "transcript", "caller", "callback", "category", "method", "words")
    assert {name: answer.json()[name] for name in fields} == {name: expected[name] for name in fields}
    place = answer.headers["Location"]
    assert service.api.get(place).json() == answer.json()
    whole, part = (service.api.get(f"{place}/audio", headers=asked) for asked in ({}, {"Range": "bytes=10-19"}))
    assert (part.status_code, part.content) == (206, whole.content[10:20])
    assert service.api.delete(place).status_code == 204
    assert service.api.get(place).status_code == 404
    assert answer.json()["id"] not in [each["id"] for each in service.messages(q="Dana")]


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_request_works(service):
    line = re.search("^curl .*", (ROOT / "docs" / "http.md").read_text("utf-8"), re.M)[0]
    environment = {"PATH": os.environ["PATH"], "EARMARK_TOKEN": service.token()}
    command = line.replace("http://127.0.0.1:8000", service.url)
    assert b"412-555-0143" in subprocess.run(command, shell=True, env=environment, cwd=ROOT, capture_output=True).stdout


def test_queued_uploads_are_listed_a_page_at_a_time(service):
    answers = [
        upload(service.api, f"第{n}次会议取消了".encode(), "a.txt", wait=False, mailbox="paged") for n in range(3)
    ]
    assert {answer.status_code for answer in answers} == {202}
    eventually(lambda: len(service.messages(q="會議", mailbox="paged")) == 3)
    first = service.api.get("/api/messages", params={"mailbox": "paged", "limit": 2}).json()
    last = service.api.get("/api/messages", params={"mailbox": "paged", "before": first["next"]}).json()
    assert [each["id"] for each in first["messages"] + last["messages"]] == [a.json()["id"] for a in answers[::-1]]
    assert last["next"] is None


def test_bad_uploads_are_refused_with_the_cause_and_not_stored(service, tmp_path):
    before = service.messages()
    for content, fields, status, cause in (
        (b"", {}, 422, "a.wav: the file is empty"),
        (b"<html>oops</html>", {}, 422, "not audio in a format that can be decoded"),
        (write_wav(tmp_path / "a.wav", silence(50)).read_bytes(), {}, 422, "longer than the limit of 45 seconds"),
        (bytes(2_000_001), {}, 413, "larger than the limit of 2 MB"),
        (SHORT, {"chars": 9, "ratio": 0.5}, 422, "not both"),
        (SHORT, {"language": "fr"}, 422, "language"),
    ):
        answer = upload(service.api, content, **fields)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert service.messages() == before


@pytest.mark.parametrize(("is_known", "status"), [(True, b"413"), (False, b"401")])
def test_a_refused_upload_is_not_read(service, is_known, status):
    with socket.create_connection(("127.0.0.1", service.port), timeout=20) as connection:
        connection.sendall(
            f"POST /api/summarize HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {service.token() * is_known}\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 900000000\r\n\r\n".encode()
        )
        assert connection.recv(100).split()[1] == status


def test_an_upload_of_no_stated_length_is_cut_off(service):
    opening = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\n\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert (
        service.api.post("/api/summarize", content=iter([opening, bytes(2_100_000)]), headers=headers).status_code
        == 413
    )


def test_overload_is_refused_and_what_was_accepted_outlasts_a_crash(tmp_path):
    with Service(tmp_path, "http.most_queued = 3") as service:
        service.kill_engine("STOP")
        answers = [upload(service.api, SHORT, wait=False) for _ in range(4)]
        assert [answer.status_code for answer in answers] == [202, 202, 202, 429]
        assert answers[-1].headers["Retry-After"].isdecimal()
        service.kill_engine()
        service.kill()
        assert [each["status"] for each in service.start().settled(3)] == ["ok"] * 3


def test_every_route_refuses_a_missing_token_and_another_mailboxs(service, stranger, tmp_path):
    config = load_config(str(tmp_path), None)
    app = make_app(Context(config, Store(tmp_path)), Credentials(config))
    routes = {(method, route.path) for route in iter_route_contexts(app.routes) for method in route.methods or ()}
    secret = upload(service.client("8001"), b"The marmalade is ready", "a.txt").json()
    service.api.put(f"/api/messages/{secret['id']}/correction", json={"kept": [1]})
    neighbour, form_key = signed_in(service, "8002")
    neighbour.headers.update(service.client("8002").headers)
    open_to_all = set()
    for method, template in sorted(routes, key=lambda route: (route[1] == "/sign-out", route)):
        path = template.format(id=secret["id"])
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            if stranger.request(method, path, headers=headers).status_code not in (401, 403):
                open_to_all.add(template)
        form = {"form_key": form_key, "kept": "0", "destination": "mail", "mailbox": "8001"}
        body = {"json": {"kept": [0]}} if method == "PUT" else {"data": form, "files": {"file": ("a.flac", SHORT)}}
        answer = neighbour.request(method, path, **({} if method == "GET" else body))
        assert "marmalade" not in answer.text.lower(), template
        if "{id}" in template or template in ("/metrics", "/api/summarize"):
            assert answer.status_code in (403, 404), template
    assert open_to_all == {"/sign-in", "/health", "/docs", "/openapi.json"}
    assert len(routes) > 25
    assert neighbour.get("/api/messages", params={"mailbox": "8001"}).status_code == 403
    assert stranger.get("/health").json() == {"status": "ok"}
    assert service.client("8001").get(f"/api/messages/{secret['id']}").json()["summary"] == "Marmalade"


def test_forms_from_other_sites_are_refused(service, stranger):
    place = upload(service.api, b"Call me", "a.txt").headers["Location"]
    browser, form_key = signed_in(service, None)
    delete, form = f"{place.removeprefix('/api')}/delete", {"form_key": form_key}
    assert browser.post(delete).status_code == 403
    for headers in ({"Sec-Fetch-Site": "same-site"}, {"Origin": "http://elsewhere.example"}):
        assert browser.post(delete, data=form, headers=headers).status_code == 403
        assert stranger.post("/sign-in", data={"token": service.token()}, headers=headers).status_code == 403
    assert browser.delete(place).status_code == 401
    assert browser.post(delete, data=form, headers={"Origin": service.url}).status_code == 303
    assert service.api.get(place).status_code == 404


def test_corrections_are_exported_as_training_data_and_a_doubt_stays(service, tiny, tmp_path):
    client = service.client("8002")
    text = "Hi it's Dana, the parcel is here, so ring 9123 4567 today"
    message = upload(client, text.encode(), "a.txt").json()
    assert message["callback"] == {"number": "91234567", "sure": False, "extension": None}
    assert client.put(f"/api/messages/{message['id']}/correction", json={"kept": [99]}).status_code == 422
    client.put(f"/api/messages/{message['id']}/correction", json={"kept": [2, 4, 9]})
    assert client.get(f"/api/messages/{message['id']}").json()["summary"] == "Dana, parcel, 9123 4567?"
    (corpus := tmp_path / "corrections.jsonl").write_bytes(client.get("/api/corrections").content)
    (labelled,), (example,) = read_corpus(corpus, tiny), marked_examples(corpus)
    assert labelled.important.nonzero()[0].tolist() == [2, 4, 9, 10]
    assert [n for n, labels in enumerate(example.labels) if "drop" not in labels] == [2, 4, 9, 10]


def test_the_openai_client_and_fusionpbx_get_their_shapes(service):
    before = service.messages()
    client = openai.OpenAI(base_url=f"{service.url}/v1", api_key=service.token(), max_retries=0)

    def create(file=DATA / "parcel.flac", **options):
        return client.audio.transcriptions.create(file=file, model="whisper-1", **options)

    shapes = ("json", "text", "srt", "vtt", "diarized_json")
    with ThreadPoolExecutor() as pool:
        plain, text, srt, vtt, diarized = pool.map(lambda shape: create(response_format=shape), shapes)
    verbose = create(response_format="verbose_json", timestamp_granularities=["word"], language="en", temperature=0)
    assert "parcel" in plain.text
    assert plain.text == text.strip() == verbose.text == " ".join(each.text for each in diarized.segments)
    assert (srt[:2], vtt[:6], verbose.language) == ("1\n", "WEBVTT", "english")
    assert 0 <= verbose.words[0].start < verbose.words[-1].end == verbose.segments[-1].end <= verbose.duration
    with pytest.raises(openai.UnprocessableEntityError, match="not audio"):
        create(("a.wav", b"nonsense"))
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").audio.transcriptions.create(file=("a.flac", SHORT), model="whisper-1")
    fusion = service.api.post("/transcribe", files={"file": ("a.flac", SHORT)}, data={"response_format": "json"})
    assert {"start", "end", "text"} <= fusion.json()["segments"][0].keys()
    assert service.messages() == before


def test_twilios_callback_is_checked_taken_once_and_fetched_only_from_its_host(service, stranger, twilio):
    def call_back(sid, signed_for=PUBLIC, host=twilio.address, status="completed"):
        form = {"RecordingSid": sid, "RecordingStatus": status, "RecordingUrl": f"http://{host}/Recordings/{sid}"}
        path = f"/twilio/recording?From=%2B1555{sid}&To=%2B15550100"
        signature = RequestValidator("t0ken").compute_signature(signed_for + path, form)
        return stranger.post(path, data=form, headers={"X-Twilio-Signature": signature}).status_code

    def recordings():
        found = service.messages(mailbox="8001")
        return {each["call"]["number"][5:]: each for each in found if each["via"] == "twilio"}

    elsewhere = Mock()
    assert call_back("0", signed_for=service.url) == 403
    twilio.status, twilio.headers = 302, {"Location": f"http://{elsewhere.address}/"}
    assert [call_back("1"), call_back("1", signed_for="https://pbx.example.org:443/earmark")] == [204, 204]
    eventually(lambda: twilio.refused)
    twilio.status = 200
    call_back("2", host=elsewhere.address)
    call_back("3", host=f"{twilio.address}@{elsewhere.address}")
    call_back("4", status="absent")
    eventually(lambda: recordings()["1"]["status"] == "ok")
    statuses = {sid: each["status"] for sid, each in recordings().items()}
    assert statuses == {"1": "ok", "2": "error", "3": "error", "4": "no_speech"}
    assert recordings()["1"]["callback"]["number"] == "4125550143"
    assert [request["headers"]["Authorization"] for request in twilio.requests] == ["Basic QUMxOnQwa2Vu"]
    assert elsewhere.requests == []


def test_metrics_count_the_messages(service):
    def summarised():
        samples = (
            s for family in text_string_to_metric_families(service.api.get("/metrics").text) for s in family.samples
        )
        return next(sample.value for sample in samples if sample.labels == {"status": "ok"})

    before = summarised()
    upload(service.api, b"Call me", "a.txt")
    assert summarised() == before + 1


def test_schemathesis_finds_no_server_error(tmp_path):
    with Service(tmp_path) as service:
        number = upload(service.api, SHORT).json()["id"]
        (tmp_path / "schemathesis.toml").write_text(
            f'[[operations]]\ninclude-path-regex = "id}}/"\nparameters = {{id = {number}}}\n'
        )
        options = "--checks not_a_server_error --max-examples 25 --seed 1 --generation-database none".split()
        line = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json", *options]
        result = subprocess.run(
            [*line, "-H", f"Authorization: Bearer {service.token()}"], cwd=tmp_path, capture_output=True, text=True
        )
    assert result.returncode == 0, result.stdout[-4000:] + service.log.read_text()[-2000:]
