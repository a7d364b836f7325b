import shutil

import pytest

from reports import Finished

LAPTOP = {"width": 1280, "height": 800}


@pytest.fixture(scope="session")
def finished(finished_project):
    return Finished.of(finished_project)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report that lies alone in a folder. Any complaint, or request for another file, fails the test."""
    page, complaints, requests = browser.new_page(viewport=LAPTOP), [], []
    page.set_default_timeout(20_000)
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "emailed.html"

    def opened(html):
        path.write_text(html, encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert complaints == []
    assert {url.partition("#")[0] for url in requests if not url.startswith("data:")} == {path.as_uri()}


@pytest.fixture
def page(visit, finished_project):
    """The finished project's own report, of two analyses."""
    return visit((finished_project / "results/report.html").read_text(encoding="utf-8"))
