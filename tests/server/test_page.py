"""The web page, in headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import toolvane as tv

pytestmark = pytest.mark.services

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
FLAGS += ["--disable-component-update", "--no-first-run"]


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("chromium is not on the PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, api):
    """Fails on a script error, a breach of the security policy or a request to another host."""
    faults = []
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(base_url=api.url, permissions=permissions) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        yield page
    assert faults == []


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    return page.get_by_role("tabpanel")


def test_from_search_to_dry_run_by_keyboard(page, site, service):
    page.goto("/")
    expect(page.get_by_label("What should the tool do?")).to_be_focused()
    page.keyboard.type("add a note")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.locator(".preview h2")).to_have_text("Add a note")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".preview h2")).not_to_have_text("Add a note")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Add a note · toolvane")
    expect(page.locator(".field").first).to_contain_text("titlestringrequired")

    page.get_by_role("tab", name="Arguments").press("ArrowLeft")
    page.get_by_label("Arguments as JSON").fill(
        '{"body": {"title": "a", "author": 9007199254740993}}'
    )
    page.keyboard.press("Control+Enter")
    expect(page.locator("pre")).to_contain_text(f"POST http://127.0.0.1:{service.server_port}/acme")
    expect(page.locator("pre")).to_contain_text("9007199254740993")
    assert site.secret not in page.content()
    page.get_by_label("Arguments as JSON").fill('{"body": {}}')
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("title")
    assert not service.requests

    page.go_back()
    expect(page.get_by_label("What should the tool do?")).to_have_value("add a note")
    page.get_by_label("Method").select_option("put")
    expect(page.locator(".results .method")).to_have_text(["put"])


def test_a_definition_is_copied_in_the_chosen_dialect(page, site):
    page.goto("/#/tools/payments/createRefund")
    tab(page, "Definition").get_by_label("Dialect").select_option("anthropic")
    expect(page.locator("pre")).to_contain_text("input_schema")
    page.get_by_role("button", name="Copy", exact=True).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    tool = tv.Catalog.open(site.catalog).tool("payments/createRefund")
    assert json.loads(page.evaluate("navigator.clipboard.readText()")) == tool.definition(
        "anthropic"
    )


def test_markup_in_a_spec_stays_text(page, site):
    def check(place):
        expect(place).to_contain_text("<img src=x onerror=")
        assert page.locator("main :is(img, script, b, i, a[href^=javascript])").count() == 0
        assert page.evaluate("window.hacked") is None

    page.goto("/#/?q=paint+a+fence")
    check(page.locator(".results"))
    check(page.locator(".preview header"))
    expect(page.locator(".preview header")).to_contain_text("Read this and that.")
    for name in ["Arguments", "Definition"]:
        check(tab(page, name))
    page.get_by_role("link", name="Servers").click()
    check(page.locator(".page:not(.search) .rows"))
    page.get_by_role("link", name="<img").click()
    check(tab(page, "1 tool"))
    check(tab(page, "repair note"))
    page.get_by_role("link", name="Playground").click()
    page.locator("[type=file]").set_input_files(site.folder / "specs/<i>.json")
    for name in ["Problems", "Emended", "Downgraded", "Tools"]:
        check(tab(page, name))


def test_the_playground_jumps_to_problems_and_takes_dropped_files(page):
    page.goto("/#/playground")
    page.get_by_role("button", name="Example").click()
    page.get_by_role("button", name="descripton").click()
    editor = page.get_by_label("Spec", exact=True)
    expect(editor).to_be_focused()
    rest = editor.evaluate("area => area.value.slice(area.selectionStart)")
    assert rest.startswith("descripton:")
    expect(tab(page, "Emended").locator("pre")).to_contain_text("requestBody")
    tab(page, "Downgraded").get_by_label("Version").select_option("2.0")
    expect(page.locator("pre")).to_contain_text("swagger:")
    expect(tab(page, "Tools")).to_contain_text("Borrow a book")

    spec = "openapi: 3.1.0\r\ninfo: {title: Café, version: '1'}\r\npaths: {}\r\n"
    transfer = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "spec.yaml"));
            return transfer;
        }""",
        list(spec.encode("utf-16")),
    )
    editor.dispatch_event("drop", {"dataTransfer": transfer})
    expect(editor).to_have_value(spec.replace("\r", ""))
    expect(tab(page, "Problems")).to_contain_text("No problems")


def test_it_fits_a_phone_and_follows_dark_mode(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in [
        "",
        "?q=fence",
        "tools/payments/createRefund",
        "servers",
        "servers/<i>",
        "playground",
    ]:
        page.goto(f"/#/{view}")
        page.wait_for_load_state("networkidle")
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 244)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 18)")


def test_a_proxys_error_page_is_told_by_its_status(page):
    page.route("**/api/search?*", lambda route: route.fulfill(status=502, body="<h1>Bad</h1>"))
    page.goto("/#/?q=notes")
    expect(page.get_by_role("alert")).to_contain_text("status 502")


def test_it_asks_for_the_token(page, guarded):
    page.goto(guarded.url)
    page.get_by_label("Token", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    page.get_by_label("Token", exact=True).fill(guarded.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Find the right tool")).to_be_visible()
