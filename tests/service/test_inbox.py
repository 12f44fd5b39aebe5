import pytest
from conftest import DATA, EXAMPLE
from phone_systems import leave_message
from playwright.sync_api import expect
from running import Mock, Service, eventually

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def hook():
    return Mock()


@pytest.fixture(scope="module")
def service(tmp_path_factory, hook):
    config = f'mailboxes.8001.notify = [{{url = "json://{hook.address}", name = "phone"}}]'
    with Service(tmp_path_factory.mktemp("service"), config) as running:
        yield running


@pytest.fixture
def page(browser, service):
    page, problems = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("request", lambda request: request.url.startswith((service.url, "data:")) or problems.append(request.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    page.goto(service.url)
    page.get_by_label("Token").fill(service.token("8001"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("search")).to_be_visible()
    yield page
    assert problems == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def test_upload_search_play_from_a_word_and_correct(page, service, hook):
    page.get_by_label("Drop a recording").set_input_files(EXAMPLE)
    expect(page.locator(".summary")).to_contain_text("412-555-0143", timeout=90_000)
    page.get_by_role("link", name="Earmark").click()
    for query, count in (("plumber", 0), ("thurs", 1)):
        page.get_by_label("Search").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator(".open")).to_have_count(count)
    expect(page.locator(".ring")).to_have_attribute("href", "tel:4125550143")
    page.locator(".open").click()

    words = service.api.get("/api" + page.url.removeprefix(service.url)).json()["words"]
    thursday = next(word for word in words if word["text"] == "Thursday")
    page.get_by_role("button", name="Thursday").click()
    played = "audio => audio.played.length && [audio.played.start(0), audio.played.end(0)]"
    eventually(lambda: (page.locator("audio").evaluate(played) or [0, 0])[1] > thursday["end"] + 0.3)
    assert page.locator("audio").evaluate(played)[0] == pytest.approx(thursday["start"], abs=0.2)

    page.get_by_role("button", name="Correct the summary").click()
    page.get_by_role("button", name="Thursday").click()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="Thursday")).to_be_focused()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".tags")).to_contain_text("corrected")
    expect(page.locator(".summary")).not_to_contain_text("Thursday")

    page.get_by_role("button", name="Send now").click()
    assert eventually(hook.texts)[-1] == page.locator(".summary").inner_text()
    page.goto(service.url)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export corrections").click()
    assert b'"text": "Thursday"' in download.value.path().read_bytes()


def test_dropped_files_are_summarised(page):
    files = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        for (const name of ["一", "二"]) transfer.items.add(new File([`会议改到星期${name}`], `${name}.txt`));
        return transfer;
    }""")
    with page.expect_navigation():
        page.dispatch_event("body", "drop", {"dataTransfer": files})

    def found():
        page.get_by_label("Search").fill("星期")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page.locator(".open").count() == 2

    eventually(found)


def test_a_callers_name_stays_text(page, service):
    leave_message(service.spool, {".ogg": (DATA / "short.flac").read_bytes()}, caller=f'"{HOSTILE}" <*21*555#>')
    eventually(lambda: service.messages(q="onerror", status="ok"))
    page.goto(f"{service.url}/?q={HOSTILE}")
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    expect(page.locator("img, .ring")).to_have_count(0)


def test_the_api_docs_load_nothing_from_elsewhere(page, service):
    page.get_by_role("link", name="API").click()
    expect(page.get_by_role("heading", name="POST /api/summarize")).to_be_visible()
