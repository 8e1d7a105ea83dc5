"""A call of `web.run`, from Codex's request through one backend to the tool's output and the ledger."""

import json
from datetime import UTC

import msgspec

from tests.golden.cases import golden
from tests.golden.inputs import access_to, index_of, request_of
from translate.callers.responses.web_run import WebRun
from translate.core.config import HttpProvider, SearchService
from translate.core.failures import Failure
from translate.core.search import Findings, sifted
from translate.records.search import search_record
from translate.stages.route.consent import ThreadProviders
from translate.stages.route.search import route_search
from translate.upstreams.search import asking, claude_cli, services
from translate.upstreams.search.hosted import HostedSearch
from translate.wire.http import HttpResponse

NOW = 1_800_000_000


@golden("upstreams/search")
def test_search(case):
    headers, body = request_of(case)
    try:
        call = WebRun(body, headers)
    except Failure as failure:
        return {"error.txt": failure.message}
    try:
        queries = call.queries()
        searcher = route_search(call.model, call.thread, index_of(case), ThreadProviders())
    except Failure as failure:
        return {"output.txt": json.loads(call.refusal(failure))["output"]}
    sent, outcomes, costs = zip(*(run(case, searcher, query, call.thread.id) for query in queries), strict=True)
    outputs = {"output.txt": json.loads(call.answer(queries, outcomes))["output"], "cost.json": costs[0]}
    return outputs | ({"upstream.json": sent} if case.owns("request.json", "gateway.toml") else {})


def run(case, searcher, query, thread_id):
    """Return what was sent, the outcome, and the cost: the ledger's row without its empty columns."""
    if isinstance(searcher, SearchService):
        backend = by_service
    else:
        backend = by_api if isinstance(searcher.provider, HttpProvider) else by_claude
    sent, finish, spent = backend(case, searcher, query)
    try:
        outcome = sifted(finish(), query)
    except Failure as failure:
        outcome = failure
    row = msgspec.to_builtins(search_record(searcher, thread_id, (0, 0), spent(), outcome))
    billed = (spent() if isinstance(outcome, Failure) else outcome).billed_searches
    return sent, outcome, {name: value for name, value in row.items() if value} | {"billed searches": billed}


def by_service(case, service, query):
    request = services.render(service, query, access_to(service.account), NOW)
    sent = {"url": f"{request.method} {request.url}", "headers": request.headers}
    body = {"body": json.loads(request.body)} if request.body else {}
    return sent | body, lambda: services.read(service, response_of(case)), Findings


def by_api(case, target, query):
    search = HostedSearch(target, target.provider, query, access_to(target.provider))

    def finish():
        response = response_of(case)
        search.receive_head(response.status, response.headers)
        search.receive_data(response.body)
        return search.receive_end()

    exchange = search.exchange
    sent = {"url": exchange.url_with_query, "headers": exchange.headers, "body": json.loads(exchange.body)}
    return sent, finish, lambda: search.findings


def by_claude(case, target, query):
    search, framing = claude_cli.ClaudeSearch(lambda time: time.astimezone(UTC)), claude_cli.SearchLines()

    def finish():
        framing.feed(case.bytes("cli.jsonl"))
        while line := framing.next():
            search.read(line)
        assert search.ended
        return search.outcome()

    sent = {"arguments": " ".join(map(repr, claude_cli.arguments(target))), "message": asking.prompt(query)}
    return sent, finish, lambda: search.findings


def response_of(case):
    if case.find("upstream.http"):
        status, _, body = case.bytes("upstream.http").partition(b"\n\n")
        return HttpResponse(int(status.split()[1]), {}, body)
    return HttpResponse(200, {}, case.bytes("upstream.sse"))
