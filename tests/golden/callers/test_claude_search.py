"""Claude Code's WebSearch, from its request and a backend's findings to the answer."""

import msgspec

from tests.golden.cases import golden
from tests.golden.inputs import index_of
from translate.callers.messages import web_search
from translate.core import failures, jsontext
from translate.core.failures import Failure
from translate.core.search import Findings
from translate.stages.route.consent import ThreadProviders

HEADERS = {"x-claude-code-session-id": "s1", "x-claude-code-request-class": "auxiliary"}


@golden("commands/claude/search")
def test_claude_search(case):
    changes = case.json("changes.json")
    body = jsontext.encode(case.json("request.json") | changes.get("body", {}))
    call = web_search.search_in(body, changes.get("headers", HEADERS))
    if call is None:
        return {"answer.txt": "It is no search."}
    try:
        query, searcher = call.query(), call.searcher(index_of(case), ThreadProviders())
    except Failure as failure:
        return {"answer.txt": shown(web_search.refusal(failure))}
    found = msgspec.convert(case.json("findings.json") | changes.get("findings", {}), Findings)
    answer = call.answer(query, failures.silent(180) if changes.get("fails") else found, "1")
    return {"answer.txt": f"{searcher.slug} is asked: {query}\n{shown(answer)}"}


def shown(response):
    status, _, body = response
    return f"{status}\n{body.decode().rstrip()}"
