"""The top of the page: today's amounts, what is left of each plan, and what is running."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from translate.core.limits import Limit
from translate.records import amounts
from translate.records.page.markup import Html, meter, panel, prose, tag
from translate.records.page.measures import BILLED, CREDITS, PLAN, Measure, activity
from translate.records.status import SessionStatus, Status
from translate.records.usage import Total


class Present(Struct, frozen=True, kw_only=True):
    """How things stand at one moment."""

    time: datetime
    spent: Total  # Since midnight.
    daily_dollars: float | None = None
    limits: dict[str, list[Limit]] = {}
    server: Status | None = None
    server_problem: str | None = None  # Why the server could not be asked.
    settings_problem: str | None = None  # Why gateway.toml could not be read.


def glance(present: Present) -> Html:
    spent = present.spent
    heading = tag("header.band", tag("h2", "Today"), tag("p.note", f"{present.time:%a, %b %d} · {activity(spent)}"))
    cards = (
        _amount(BILLED, spent, *_billing(spent, present.daily_dollars)),
        _amount(PLAN, spent, tag("p.note", "What your plans covered, at API list prices.")),
        _amount(CREDITS, spent, tag("p.note", "Taken from your Copilot allowance.")),
    )
    state = tag("div.pair", _plans(present), _running(present))
    problem = present.settings_problem and tag("p.callout.bad", present.settings_problem)
    return tag("section", heading, problem, tag("div.amounts", *cards), state, id="today")


def _amount(measure: Measure, spent: Total, *notes: Html) -> Html:
    badge = measure.caveat and tag("span.badge", measure.caveat.capitalize())
    amount = measure.of(spent) or 0
    is_known = amount or not spent.unpriced_requests  # What has no price must not look free.
    figure = tag(
        "p.figure" if amount else "p.figure.none", measure.written(amount) if is_known else measure.text(spent)
    )
    heading = tag("header", tag("h3.dot", measure.title), badge)
    return tag(f"article.amount.{measure.key}", heading, figure, *notes, id=f"today-{measure.key}")


def _billing(spent: Total, cap: float | None) -> Iterator[Html]:
    billed = spent.billed_dollars
    if cap is None:
        yield tag("p.note", "API use, and a plan's paid extra usage.")
    elif billed < cap:
        yield meter(billed / cap, "billed")
        yield tag("p.note", f"{amounts.dollars(cap - billed)} left of the daily cap of {amounts.dollars(cap)}.")
    else:
        yield meter(1, "bad")
        text = f"The daily cap of {amounts.dollars(cap)} is reached. To go on, raise `dailyDollars` in gateway.toml."
        yield tag("p.note", prose(text))
    if spent.unpriced_requests:
        yield tag("p.note", f"Not counted: {amounts.counted(spent.unpriced_requests, 'unpriced request')}.")


def _plans(present: Present) -> Html:
    rows = [_limit(name, limit, present.time) for name, limits in present.limits.items() for limit in limits]
    if not rows:
        text = "A Claude, ChatGPT or Copilot plan reports its limits with each answer. None is known now."
        return panel("plans", "Plans", tag("p.note", text))
    return panel("plans", "Plans", tag("ul.rows", *rows), aside="As of each plan's last answer")


def _limit(plan: str, limit: Limit, now: datetime) -> Html:
    left = limit.share_left
    resets = "reset not reported"
    if limit.resets_at is not None:
        resets = f"resets in {amounts.duration(limit.resets_at - now.timestamp())}"
    name = tag("span", plan, " ", tag("span.note", f"{limit.name} · {resets}"))
    tone = "plan" if left > 0.25 else "warn" if left > 0.1 else "bad"
    return tag("li", tag("p.line", name, tag("strong", f"{left:.0%} left")), meter(left, tone))


def _running(present: Present) -> Html:
    server = present.server
    if server is None:
        text = present.server_problem or "The gateway is not running. `gateway codex` starts it."
        return panel("running", "Running", tag("p.note", prose(text)))
    state = _state(tag("span.dot.good", "Gateway"), f"{amounts.counted(server.requests, 'request')} in progress")
    problems = [
        tag("p.callout.warn", tag("strong", provider.id), " ", prose(provider.problem))
        for provider in server.providers
        if provider.problem and not provider.guessed
    ]
    if server.config_problem:
        problems.append(tag("p.callout.warn", prose(server.config_problem)))
    uptime = f"Up {amounts.duration(present.time.timestamp() - server.started_at)}"
    rows = tag("ul.rows.ruled", state, *map(_session, server.sessions))
    return panel("running", "Running", rows, *problems, aside=uptime)


def _session(session: SessionStatus) -> Html:
    name = f"{session.provider}/{session.model}"
    if session.idle_seconds:
        return _state(tag("span.dot.quiet", name), f"{session.state} · idle {amounts.duration(session.idle_seconds)}")
    return _state(tag("span.dot.good", name), session.state)


def _state(name: Html, state: str) -> Html:
    return tag("li", tag("p.line", name, tag("span.note", state)))
