"""How many CLIs a provider keeps started ahead."""

from tests.golden.cases import each_case
from translate.core.config import CopilotSessions
from translate.upstreams.sessions.seating import Seat, spares_wanted


@each_case("upstreams/sessions/spares")
def test_spares_for_each_number_of_sessions(case, snapshot):
    settings = CopilotSessions(**case.json("case.json"))
    lines = [f"{taken} sessions: {spares_wanted(settings, [Seat(None)] * taken)} spares" for taken in range(5)]
    case.expect(snapshot, {"spares.txt": "\n".join(lines)})
