"""Two search services: one that is asked by GET without a key, and one that is asked by POST with one."""

from tests.standins.base import StandIn, require
from tests.standins.script import HttpError, Trouble

PAGE = {"title": "Otters", "url": "https://zoo.example/otters", "content": "Otters hold hands."}


class _Service(StandIn):
    base_path = ""

    def error(self, trouble, prose):
        return HttpError(401 if trouble is Trouble.BAD_KEY else 400, {"detail": {"error": prose}})


class SearxngStandIn(_Service):
    """Finds PAGE for every query, and keeps the parameters of each in `queries`."""

    def reset(self):
        super().reset()
        self.queries = []

    def settings(self):
        return {"type": "searxng", "baseUrl": self.origin}

    def lookup(self, path, query, headers):
        require(path == "/search" and query.get("q") and query.get("format") == "json", "not a search for JSON")
        require(query.get("time_range", "day") in ("day", "month", "year"), "time_range: invalid value")
        require("authorization" not in headers, "a key was sent to a server that has none")
        self.queries.append(query)
        return {"query": query["q"], "results": [PAGE]}


class TavilyStandIn(_Service):
    """Finds PAGE for every query."""

    inference_path = "/search"
    key = "dummy-tavily-key"

    def reset(self):
        super().reset()
        self.always(HttpError(200, {"results": [PAGE]}))

    def check(self, request):
        require(request.headers.get("authorization") == f"Bearer {self.key}", "the key is wrong", Trouble.BAD_KEY)
        require(request.body.get("query"), "query: Field required")
        require(set(request.body) <= {"query", "max_results", "include_domains", "time_range"}, "unknown field")
