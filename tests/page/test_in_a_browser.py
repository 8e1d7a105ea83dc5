"""`gateway usage --web`, as its user meets it."""

import json
import time
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.harness.programs import eventually, free_port
from tests.page.conftest import Command
from tests.page.month import record, write, write_limits

MODEL = "<img src=x onerror=\"document.title='taken'\">`" + "wide" * 30
PROJECT = "</span><script>document.title='taken'</script>&amp;"
HOSTILE = ("lab", "chat-completions", None, MODEL)
PLAN = ("claude", "claude-subscription", "anthropic", "claude-sonnet-4-6")
COPILOT = ("copilot", "copilot-subscription", None, "gpt-5.4")

CONFIG = {
    "limits": {"dailyDollars": 5},
    "providers": {
        "claude": {"type": "claude-subscription"},
        "lab": {"type": "chat-completions", "baseUrl": f"http://127.0.0.1:{free_port()}/v1"},
    },
}


@pytest.fixture
def tab(browser):
    with browser.new_context() as context:
        yield context.new_page()


def refresh(tab):
    """Coming back to a tab brings it up to date at once, which spares the test a wait."""
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_the_page_shows_the_terminals_numbers_and_follows_the_ledger(new_gateway, tab):
    gateway = new_gateway(CONFIG, env={"TZ": f"NOON{time.gmtime().tm_hour - 12:+d}"})  # No day ends during the test.
    ledger, chat = gateway.home / "ledger.sqlite3", {"thread_id": "t", "chat_id": "t", "project": PROJECT}
    write_limits(gateway.home)
    write(
        ledger,
        [
            record(HOSTILE, **chat, input_tokens=10, dollars=0.5),
            record(HOSTILE, **chat, input_tokens=10),
            record(PLAN, input_tokens=100_000, cache_miss="tools", missed_tokens=100_000),
            record(COPILOT, input_tokens=10, credits=3),
            record(outcome="failed", error_code="rate_limit_exceeded"),
        ],
    )
    asked, complaints = [], []
    tab.on("request", lambda request: asked.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", complaints.append)

    with Command(gateway) as command:
        total = json.loads(gateway.run("usage", "--json").stdout)["total"]
        address = command.next_address()
        tab.goto(address)

        expect(tab.locator("#today .figure")).to_have_text(["$0.50", "$0.30", "3.00"])
        assert (total["billed_dollars"], total["list_price_dollars"], total["credits"]) == (0.5, 0.3, 3)
        expect(tab.locator("#today-billed")).to_contain_text("$4.50 left of the daily cap of $5.00")
        expect(tab.locator("#today-billed")).to_contain_text("1 unpriced request")
        expect(tab.locator("#today-plan")).to_contain_text("No charge")
        expect(tab.locator("#plans")).to_contain_text("62% left")
        expect(tab.locator("#misses")).to_contain_text("$0.27")
        expect(tab.locator("#failures")).to_contain_text("run fewer chats at once")

        # Names stay text, and even a long one fits a phone.
        expect(tab.locator("#models .rows")).to_contain_text(MODEL)
        expect(tab.locator("#chats .rows")).to_contain_text(PROJECT)
        assert tab.locator("main img, main script").count() == 0
        tab.set_viewport_size({"width": 360, "height": 640})
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360

        # The keyboard chooses a measure and opens a table, and an update leaves all that alone.
        tab.locator("#show-credits").focus()
        for key in ("Tab", "Enter", "Tab", "Enter"):
            tab.keyboard.press(key)
        expect(tab.locator("#show-tokens")).to_have_attribute("aria-pressed", "true")
        summary = tab.locator("#days-table summary")
        top = summary.bounding_box()["y"]
        write(ledger, [record(HOSTILE, **chat, input_tokens=10, dollars=1.25)])
        expect(tab.locator("#days-table td").first).to_have_text("$1.75")
        expect(tab.locator("#days-table table")).to_be_visible()
        expect(summary).to_be_focused()
        assert summary.bounding_box()["y"] == pytest.approx(top, abs=1)

        tab.reload()
        expect(tab.locator("#show-tokens")).to_have_attribute("aria-pressed", "true")
        assert "#" not in tab.url
        assert tab.context.cookies() == []
        assert {urlsplit(url).netloc for url in asked} == {urlsplit(address).netloc}
        assert complaints == []

        assert command.interrupt() == (0, "")
        refresh(tab)
        expect(tab.get_by_text("The command has ended")).to_be_visible()
        expect(tab.locator("#today-billed .figure")).to_have_text("$1.75")


def test_a_new_user_is_told_what_to_do_and_each_address_works_once(new_gateway, tab):
    gateway = new_gateway().start()
    with Command(gateway) as command:
        opened = eventually(lambda: command.opened.exists() and command.opened.read_text().strip(), "the browser")
        tab.goto(opened)
        expect(tab.locator("#welcome")).to_contain_text("gateway codex")
        expect(tab.locator("#running")).to_contain_text("0 requests in progress")
        key = tab.evaluate("sessionStorage.getItem('key')")
        assert gateway.token not in tab.content() + key
        refused = httpx.get(f"{gateway.origin}/v1/models", headers={"authorization": f"Bearer {key}"}, trust_env=False)
        assert refused.status_code == 401

        other = tab.context.new_page()
        other.goto(opened)
        expect(other.get_by_text("works once")).to_be_visible()
        expect(other.locator("main")).to_be_empty()
        printed = command.next_address()
        other.goto(printed)
        expect(other.locator("#welcome")).to_be_visible()
        assert command.next_address() not in (opened, printed)

        gateway.configure("port = [")
        refresh(other)
        expect(other.locator("#today > .callout")).to_contain_text("gateway.toml")

        (gateway.home / "ledger.sqlite3").write_text("No database. " * 100)
        expect(other.locator("#trouble")).to_contain_text("Move the file away")
