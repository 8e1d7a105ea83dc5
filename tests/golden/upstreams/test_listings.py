"""What the HTTP routes ask for a list of models, and what they find in it."""

from tests.golden.cases import each_case
from tests.golden.inputs import access_to, index_of
from translate.core import jsontext
from translate.core.failures import Failure
from translate.upstreams import routes
from translate.wire.http import HttpResponse


@each_case("upstreams", where=lambda case: case.owns("listing.json"))
def test_listing(case, snapshot):
    provider_id, provider = next(iter(index_of(case).config.providers.items()))
    answers, asked, response = case.json("listing.json"), [], None
    catalog = jsontext.encode(case.json("bundled.json", {}))
    discovery = routes.discover(provider_id, provider, access_to(provider), "1.2.3", catalog)
    try:
        while True:
            get = discovery.send(response)
            asked.append({"url": get.url, "headers": get.headers})
            response = HttpResponse(200 if get.url in answers else 404, {}, jsontext.encode(answers.get(get.url)))
    except StopIteration as stop:
        outcome = {"models": stop.value}
    except Failure as failure:
        outcome = {"failure": f"{failure.code}: {failure.message}"}
    case.expect(snapshot, {"models.json": {"asked": asked, **outcome}})
