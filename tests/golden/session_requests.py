"""What a CLI session is asked for a case's request, apart from either CLI."""

from tests.golden.turns import turn_of
from translate.core.conversation import text_of
from translate.upstreams.sessions.request import build_request

LONGEST_RESULT = 100


def session_request(case, request):
    turn = turn_of(case, request)
    return request_for(turn, turn.target.provider)


def request_for(turn, provider):
    def fits(result):
        return len(text_of(result.parts)) <= LONGEST_RESULT

    return build_request(turn, provider, prefix="", fixed=None, fits_tool_channel=fits)


def shown(prepared, step):
    return [
        "".join(f"(with {image.media_type})\n" for image in block.images) + block.text
        for block in prepared.blocks(step.inputs)
    ]
