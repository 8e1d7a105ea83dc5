"""What a Codex user has set up reaches a model that can take it."""

from tests.harness.chatgpt import OPENAI_MODEL, responses_provider
from tests.standins.responses import ResponsesStandIn

SKILL = "---\nname: otter\ndescription: Counts the otters.\n---\nCount them twice.\n"


def test_a_skill_and_the_verbosity_reach_a_gpt_model(new_gateway, new_codex, tmp_path):
    with ResponsesStandIn() as openai:
        openai.queue("Hello.")
        gateway = new_gateway({"providers": {"openai": responses_provider(openai, tmp_path)}}, clis=["codex"]).start()
        codex = new_codex(gateway, settings={"model_verbosity": "high"})
        (codex.home / "skills/otter").mkdir(parents=True)
        (codex.home / "skills/otter/SKILL.md").write_text(SKILL)

        assert codex.exec(OPENAI_MODEL, "Hello.").answer == "Hello."

    (request,) = openai.requests
    assert request.body["text"]["verbosity"] == "high"
    assert "otter/SKILL.md" in request.text and "How to use skills" in request.text
