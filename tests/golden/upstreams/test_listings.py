"""What the HTTP routes ask for a list of models, and what they find in it."""

import json

from tests.golden.cases import each_case
from tests.golden.inputs import access_to, index_of
from translate.core import jsontext
from translate.core.failures import Failure
from translate.core.models import Listing
from translate.stages.route.index import ModelIndex, source_of
from translate.upstreams import routes
from translate.wire.http import HttpResponse


@each_case("upstreams", where=lambda case: case.owns("listing.json"))
def test_listing(case, snapshot):
    config = index_of(case).config
    provider_id, provider = next(iter(config.providers.items()))
    answers, asked, response = case.json("listing.json"), [], None
    catalog = jsontext.encode(case.json("bundled.json", {}))
    discovery = routes.discover(provider_id, provider, access_to(provider), "1.2.3", catalog)
    try:
        while True:
            get = discovery.send(response)
            asked.append({"url": get.url, "headers": get.headers})
            answer = answers.get(get.url)
            body = answer if isinstance(answer, str) else json.dumps(answer)
            response = HttpResponse(200 if get.url in answers else 404, {}, body.encode())
    except StopIteration as stop:
        outcome = {"models": stop.value}
        if case.owns("names.json"):
            index = ModelIndex(config, {provider_id: Listing(source_of(provider), stop.value)})
            outcome["in force"] = {name: index.resolve(name).info for name in case.json("names.json")}
    except Failure as failure:
        outcome = {"failure": f"{failure.code}: {failure.message}"}
    case.expect(snapshot, {"models.json": {"asked": asked, **outcome}})
