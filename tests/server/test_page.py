"""The web page, in headless Chromium."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import toolvane as tv
from untidy_registry import MANY, NOTES, TOKENS, untidy_spec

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


@pytest.fixture
def visit(page, untidy_server):
    """Opens a view of the untidy site, as the caller without a name."""
    page.add_init_script(f"sessionStorage.token ??= {TOKENS['TOOLVANE_TOKEN']!r}")

    def visit(view):
        page.goto(f"{untidy_server.url}/#/{view}")
        expect(page.locator("main > *")).to_have_count(1)
        settle(page)

    return visit


def settle(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)
    return page.get_by_role("tabpanel")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return Path(download.value.path()).read_text()


def playground(page, spec):
    page.goto("/#/playground")
    page.get_by_label("Spec", exact=True).fill(json.dumps(spec))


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
    check(tab(page, "note"))
    tab(page, "Findings").locator("summary", has_text="dangling-ref").click()
    check(page.get_by_role("tabpanel"))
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
        expect(page.locator("main > *")).to_have_count(1)
        settle(page)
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


def test_every_note_of_a_server_can_be_read(page, visit):
    visit("servers/untidy")
    group = tab(page, "notes").locator("details", has_text="dangling-ref")
    group.locator("summary").click()
    group.get_by_role("button", name=f"Show more ({NOTES - 200} left)").click()
    expect(group.locator("li")).to_have_count(NOTES)
    assert len(set(group.locator("li .mono").all_inner_texts())) == NOTES
    expect(group.get_by_role("button")).to_be_hidden()


def test_a_skipped_operation_is_shown_with_its_reason(page, visit, untidy_site):
    visit("servers/skipping")
    button(page, "See why").click()
    [skipped] = tv.application(untidy_site.folder / "more/skipping.json").errors
    panel = page.get_by_role("tabpanel")
    expect(panel).to_contain_text(f"{skipped.pointer}: {skipped.reason.replace('`', '')}")
    expect(panel).not_to_contain_text("taken as it is")


def test_the_playground_counts_all_notes_and_advises_no_option(page):
    spec = untidy_spec(notes=1100)
    spec["components"]["schemas"] |= {
        "Far": {"$ref": "other.yaml#/Far"},
        "Remote": {"$ref": "http://127.0.0.1:1/a.json"},
        "Either": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
    }
    emended = tv.convert(spec)
    codes = [note.code for note in emended.notes + emended.downgrade("2.0").notes]
    assert set(codes[1000:]) - set(codes[:1000])
    assert "option" in str(emended.notes)
    playground(page, spec)
    panel = tab(page, "Downgraded")
    panel.get_by_label("Version").select_option("2.0")
    expect(panel).to_contain_text(f"{len(codes):,} notes. Each kind lists its first 1,000")
    shown = zip(
        *(panel.locator(f"summary .{it}").all_inner_texts() for it in ["title", "chip"]),
        strict=True,
    )
    assert dict(shown) == {code: f"{codes.count(code):,}" for code in codes}
    expect(panel.locator(".groups")).to_contain_text("not followed here")
    expect(panel.locator(".groups")).not_to_contain_text("option")


def test_a_description_is_whole_and_has_no_html(page, visit):
    for name, description in {
        "updateDomain": "Update a domain's configuration, including its name.",
        "listDomains": "Newest first.",
        "getOffer": "Note: A & B\nOne\nSee /offers/<id> or <b>",
    }.items():
        visit(f"tools/untidy/{name}")
        expect(page.locator("header .prose")).to_have_text(description)


def test_a_dry_run_keeps_its_arguments_and_no_outdated_request(page, visit):
    visit("tools/untidy/updateDomain")
    tab(page, "Dry run")
    button(page, "Show the request").click()
    expect(page.locator("pre")).to_contain_text("PATCH https://untidy.test/domains/AAA-111")
    page.get_by_label("Arguments as JSON").fill('{"mine": 1}')
    expect(page.locator("pre")).to_have_count(0)
    tab(page, "Arguments")
    expect(tab(page, "Dry run").get_by_label("Arguments as JSON")).to_have_value('{"mine": 1}')
    page.reload()
    expect(page.get_by_label("Arguments as JSON")).to_have_value('{"mine": 1}')


def test_the_playground_loses_no_work(page):
    page.goto("/#/playground")
    editor, questions = page.get_by_label("Spec", exact=True), []

    def answer(dialog):
        questions.append(dialog.type)
        dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss()

    page.on("dialog", answer)
    editor.click()
    editor.fill("openapi: mine")
    with page.expect_event("dialog"):
        button(page, "Example").click()
    page.reload()
    expect(editor).to_have_value("openapi: mine")
    assert downloaded(page, "Save") == "openapi: mine"
    button(page, "Example").click()
    expect(editor).to_have_value(re.compile("Lending Library"))
    assert questions == ["confirm", "beforeunload"]


def test_on_a_slow_link_copy_waits_for_the_chosen_dialect(page):
    page.goto("/#/tools/payments/createRefund")
    panel, held = tab(page, "Definition"), []
    page.route("**/api/definitions/**", lambda route: held.append(route))
    with page.expect_request("**/api/definitions/**"):
        panel.get_by_label("Dialect").select_option("anthropic")
    expect(button(page, "Copy")).to_be_disabled()
    held[0].continue_()
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    assert "input_schema" in json.loads(page.evaluate("navigator.clipboard.readText()"))


def test_an_edit_cancels_the_requests_for_the_older_text(page):
    page.goto("/#/playground")
    tab(page, "Emended")
    page.route("**/api/spec/*", lambda _: None)
    with page.expect_request("**/api/spec/validate*"), page.expect_request("**/api/spec/convert*"):
        button(page, "Example").click()
    with (
        page.expect_event("requestfailed", lambda it: "validate" in it.url),
        page.expect_event("requestfailed", lambda it: "convert" in it.url),
    ):
        page.get_by_label("Spec", exact=True).fill("")
    expect(page.get_by_role("tabpanel")).to_contain_text("Try a spec")


def test_the_chart_follows_the_linting_while_the_list_is_slow(page):
    waiting = {"servers": 2, "linted": 1, "clean": 1, "failing": 0, "repaired": 0, "rules": []}
    page.clock.install()
    page.route("**/api/lint*", lambda it: it.fulfill(json=waiting), times=1)
    page.route("**/api/servers?*", lambda _: None, times=1)
    with page.expect_request("**/api/servers?*"):
        page.goto("/#/servers")
    with page.expect_response("**/api/lint*") as later:
        page.clock.run_for(1000)
    assert later.value.json()["servers"] > waiting["servers"]


def test_signing_out_leaves_no_draft_to_the_next_user(page, visit):
    visit("playground")
    page.evaluate("token => sessionStorage.token = token", TOKENS["ANN"])
    page.reload()
    page.on("dialog", lambda it: it.accept())
    page.get_by_label("Spec", exact=True).fill("openapi: Ann's")
    button(page, "Sign out").click()
    page.get_by_label("Token", exact=True).fill(TOKENS["TOOLVANE_TOKEN"])
    page.keyboard.press("Enter")
    expect(page.get_by_label("Spec", exact=True)).to_have_value("")


def test_a_definition_keeps_its_keys_in_order_and_is_strict_only_where_it_can_be(page, visit):
    visit("tools/untidy/updateDomain")
    panel = tab(page, "Definition")
    strict = panel.get_by_label("Strict")
    strict.check()
    expect(panel).to_contain_text('"strict": true')
    panel.get_by_label("Dialect").select_option("mcp")
    expect(strict).to_be_disabled()
    expect(strict).not_to_be_checked()
    expect(panel).to_contain_text(re.compile(r'inputSchema.*"name".*"404".*"200"', re.DOTALL))


def test_back_returns_to_the_same_place_in_a_servers_tools(page, visit):
    visit("servers/many")
    page.get_by_label("Last page").click()
    last = page.get_by_role("link", name=f"Read gauge {MANY - 1}")
    last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    last.click()
    expect(page).to_have_title(f"Read gauge {MANY - 1} · toolvane")
    page.go_back()
    expect(last).to_be_in_viewport()
    assert page.evaluate("scrollY") == place > 0
    page.get_by_label("Filter tools").fill("GAUGE 137")
    expect(page.locator(".rows .title")).to_have_text(["Read gauge 137"])


def test_a_server_filter_that_is_no_id_gets_suggestions(page):
    page.goto("/#/?q=add+a+note&servers=notes")
    button(page, "notes/v2").click()
    expect(page.get_by_label("Only these servers")).to_have_value("notes/v2")
    expect(page.locator(".results .origin").first).to_have_text("notes/v2")


def test_a_failed_request_can_be_tried_again(page, visit):
    def fail_once(route):
        page.route(f"**/api/{route}*", lambda it: it.abort(), times=1)

    page.route("**/api/catalog*", lambda it: it.abort())
    visit("")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/api/catalog*")
    button(page, "Try again").click()
    expect(page.get_by_role("heading", name="Find the right tool")).to_be_visible()

    visit("servers/untidy?tab=notes")
    page.locator("summary", has_text="dangling-ref").click()
    more = page.get_by_role("button", name="Show more")
    expect(more).to_be_visible()
    fail_once("notes")
    more.click()
    expect(page.get_by_role("alert")).to_be_visible()
    more.click()
    expect(page.locator("details[open] li")).to_have_count(NOTES)
    expect(page.get_by_role("alert")).to_have_count(0)

    visit("playground")
    page.route("**/api/spec/validate*", lambda it: it.abort())
    button(page, "Example").click()
    expect(button(page, "Try again")).to_be_visible()
    settle(page)
    page.unroute("**/api/spec/validate*")
    button(page, "Try again").click()
    expect(page.locator(".heading .chip")).to_contain_text("error")


def test_without_a_clipboard_copy_selects_the_text(page):
    page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto("/#/tools/payments/createRefund")
    button(page, "Copy id").click()
    assert page.evaluate("String(getSelection())") == "payments/createRefund"
    tab(page, "Definition")
    button(page, "Copy").click()
    assert json.loads(page.evaluate("String(getSelection())"))["type"] == "function"


def test_the_hits_are_one_stop_on_the_way_to_the_preview(page):
    page.goto("/#/?q=notes")
    expect(page.locator(".preview h2")).to_be_visible()
    assert page.locator(".results .row").count() > 2
    page.get_by_label("Rerank").press("Tab")
    expect(page.locator(".results .row").first).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(".preview a").first).to_be_focused()


def test_the_playground_saves_all_its_tools(page, untidy_site):
    path = untidy_site.folder / "more/many.json"
    playground(page, json.loads(path.read_text()))
    expect(tab(page, "Tools").locator("details")).to_have_count(200)
    page.get_by_role("link", name="Servers").click()
    expect(page).to_have_title("Servers · toolvane")
    page.go_back()
    definitions = [tool.definition("openai") for tool in tv.application(path, server="spec")]
    assert json.loads(downloaded(page, "Download all")) == definitions


def test_the_playground_applies_an_overlay_and_compares_versions(page):
    page.goto("/#/playground")
    tab(page, "Changes")
    button(page, "Example").click()
    page.get_by_role("button", name="start from the spec").click()
    panel = page.get_by_role("tabpanel")
    expect(panel).to_contain_text("No changes")
    button(page, "Overlay").click()
    button(page, "Example").click()
    change = panel.locator("li", has_text="argument-required")
    expect(change).to_contain_text(re.compile("searchBooks.*/query/author.*breaking"))
    expect(page.locator(".heading .chip")).to_have_text("valid")
    page.get_by_label("Overlay").fill("overlay: 1.0.0")
    expect(page.get_by_role("alert")).to_contain_text("overlay")


def test_the_playground_takes_imported_formats(page):
    request = {"name": "Get order", "request": {"method": "GET", "url": "https://shop.test/o/:id"}}
    playground(page, {"info": {"name": "Shop"}, "item": [request]})
    expect(tab(page, "Tools")).to_contain_text("/o/{id}")
    playground(page, [{"type": "function", "function": {"name": "ring_bell", "parameters": {}}}])
    tab(page, "Problems").get_by_role("button", name="See its tools").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("ring_bell")


def test_servers_are_charted_sorted_and_filtered_by_their_findings(page, visit, untidy_site):
    problems = tv.lint(untidy_site.catalog)
    visit("servers")
    ids, dangling = page.locator(".rows .sub.mono"), page.locator(".rule", has_text="dangling-ref")
    found = [it for it in problems if it.code == "dangling-ref"]
    expect(dangling).to_contain_text(
        f"{len({it.file for it in found})} servers{len(found)} findings"
    )
    page.get_by_label("Order").select_option("repairs")
    expect(ids.first).to_have_text("untidy")
    dangling.click()
    expect(ids).to_have_text(["untidy", "<i>"])
    expect(page.locator(".rows a").first).to_have_attribute("href", re.compile("open=dangling-ref"))
    page.reload()
    expect(dangling).to_have_attribute("aria-pressed", "true")
    dangling.click()
    page.get_by_role("button", name="with errors").click()
    expect(ids).to_have_text(["skipping"])

    page.locator(".rows a").click()
    tab(page, "Findings").locator("summary", has_text="no-description").click()
    page.get_by_role("link", name="has no summary").click()
    expect(page).to_have_title("quiet · toolvane")
    page.go_back()
    expect(page.get_by_role("link", name="has no summary")).to_be_visible()


def test_a_teams_user_sees_only_its_own(page, visit):
    visit("servers")
    page.evaluate("token => sessionStorage.token = token", TOKENS["ANN"])
    page.reload()
    expect(page.locator(".rows .sub.mono")).to_have_text(["notes/v1", "untidy"])
    expect(page.locator("#size")).to_have_text("7 tools · 2 servers")
    expect(page.locator("#user")).to_contain_text("ann")
    expect(page.locator(".health")).to_contain_text("of 2 servers")
    expect(page.locator(".health")).not_to_contain_text("not-a-tool")
    visit("servers/untidy")
    expect(page.locator(".rows .title")).to_have_text(["Update a domain", "List domains"])
    visit("?q=get+an+offer+or+a+gauge")
    shown = page.locator(".results .origin .sub").all_inner_texts()
    assert shown
    assert set(shown) <= {"notes/v1", "untidy"}
    expect(page.locator(".results")).not_to_contain_text("offer")
    for view in ["servers/many", "tools/untidy/getOffer"]:
        visit(view)
        expect(page.locator("main")).to_contain_text(
            f"This {view.split('s/')[0]} is not one of yours"
        )


def test_a_build_shows_while_the_page_is_open(page, visit, untidy_site):
    page.clock.install()
    visit("servers")
    untidy_site.add("fresh", {"ping": "Ping it"})
    catalog = tv.Catalog.open(untidy_site.catalog)
    try:
        page.clock.run_for(5000)
        expect(page.locator("#size")).to_have_text(f"{len(catalog)} tools · 10 servers")
        expect(page.locator(".rows")).to_contain_text("fresh")
        expect(page.locator(".health")).to_contain_text("of 10 servers")
        # The same number of tools, but one has lost its summary.
        untidy_site.add("fresh", {"ping": ""})
        page.clock.run_for(5000)
        expect(page.locator(".rows a", has_text="fresh")).to_contain_text("1 finding")
    finally:
        catalog.remove("fresh")
