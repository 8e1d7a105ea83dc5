"""Which requests `dailyDollars` refuses, and what `gateway doctor` then says."""

from msgspec.structs import replace

from tests.golden.cases import golden
from tests.golden.inputs import index_of
from translate.commands.doctor import ledger_checks
from translate.core.limits import Limit
from translate.records.accounting import Record, with_target
from translate.records.daily_cap import DaySpend
from translate.records.spend import PriceList


@golden("records/daily-cap")
def test_daily_cap(case):
    """Each request starts `at` seconds after midnight, and gets its other fields unless it is refused."""
    index, given = index_of(case), case.json("day.json")
    cap, plan = given.get("cap", 0.8), [Limit(**limit) for limit in given.get("plan", [])]
    day, running, lines = DaySpend(PriceList(index.config.providers, lambda *_: None), midnight=0), [], []
    for fields in given["requests"]:
        model, is_running = fields.pop("model"), fields.pop("running", False)
        request = with_target(Record(started_at=fields.pop("at", 60), outcome="completed"), index.find(model))
        refusal = day.refusal(cap, request, running, plan)
        spent = {"outcome": "failed"} if refusal else {"usage_reported": True} | fields
        (running.append if is_running else day.add)(replace(request, **spent))
        lines.append(f"{model}: {refusal.message if refusal else 'sent'}")
    findings = [f"{one.level}: {one.text} {one.fix}".strip() for one in ledger_checks.daily_cap(day.status(cap))]
    return {"day.txt": "\n".join([*lines, "", *findings])}


def test_doctor_says_nothing_without_a_cap():
    assert list(ledger_checks.daily_cap(None)) == []
