"""What the Copilot CLI says of its protocol, its login, its models and its quota."""

from tests.golden.cases import each_case
from tests.golden.inputs import request_of
from tests.golden.upstreams.test_copilot import CopilotTrip, frames_in
from tests.standins.copilot.tampered_cli import frame
from translate.core.failures import Failure
from translate.upstreams.copilot import handshake, rpc
from translate.upstreams.copilot.wire import Quotas


@each_case("upstreams/copilot/start")
def test_start(case, snapshot):
    """Ask what the transport asks, in its order."""
    replies = case.json("usual-replies.json") | case.json("replies.json")

    def ask(request):
        (reply,) = frames_in(frame(replies[request.method]))
        return reply

    try:
        handshake.check_protocol(ask(handshake.CONNECT))
        if not handshake.is_signed_in(ask(handshake.LOGIN_STATUS)):
            raise handshake.login_failure(ask(handshake.LOGIN_ERRORS))
        models = handshake.read_models(ask(handshake.LIST_MODELS))
        handshake.check_offered(CopilotTrip(case, *request_of(case)).request, models)
        outcome = {"models": models, "limits": handshake.limits_in(rpc.decode(ask(handshake.GET_QUOTA).result, Quotas))}
    except Failure as failure:
        outcome = {"failure": f"{failure.code}: {failure.message}"}
    case.expect(snapshot, {"start.json": outcome})
