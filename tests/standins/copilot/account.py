"""The signed-in user, their quota and the models of their plan."""

from dataclasses import dataclass

LOGIN = "test-user"
LOGIN_TOKEN = "gho_dummy_stored_login"

GPT = "gpt-5.4"
CLAUDE = "claude-sonnet-4.6"
PLAIN = "claude-haiku-4.5"  # On the Chat wire, without vision or efforts. The CLI gives an unknown model five.
DISABLED = "disabled-by-policy"

RESPONSES = "/responses"
MESSAGES = "/v1/messages"
CHAT = "/chat/completions"


@dataclass(frozen=True)
class PlanModel:
    id: str
    endpoint: str
    efforts: tuple = ()
    vision: bool = True
    max_prompt_tokens: int = 128_000
    max_output_tokens: int = 64_000
    policy: str = "enabled"

    def listing(self):
        supports = {"streaming": True, "tool_calls": True, "parallel_tool_calls": True, "structured_outputs": True}
        supports["vision"] = self.vision
        limits = {
            "max_context_window_tokens": self.max_prompt_tokens + self.max_output_tokens,
            "max_prompt_tokens": self.max_prompt_tokens,
            "max_output_tokens": self.max_output_tokens,
        }
        if self.efforts:
            supports["reasoning_effort"] = list(self.efforts)
        if self.vision:
            limits["vision"] = {
                "max_prompt_images": 20,
                "max_prompt_image_size": 8 * 2**20,
                "supported_media_types": ["image/png", "image/jpeg", "image/gif", "image/webp"],
            }
        return {
            "id": self.id,
            "name": self.id.replace("-", " ").title(),
            "vendor": "Anthropic" if self.endpoint == MESSAGES else "OpenAI",
            "model_picker_enabled": True,
            "policy": {"state": self.policy},
            "billing": {"multiplier": 1},
            "supported_endpoints": [self.endpoint],
            "capabilities": {"type": "chat", "family": self.id, "supports": supports, "limits": limits},
        }


MODELS = {
    model.id: model
    for model in (
        PlanModel(GPT, RESPONSES, ("none", "low", "medium", "high", "xhigh"), max_prompt_tokens=272_000),
        PlanModel(CLAUDE, MESSAGES, ("low", "medium", "high")),
        PlanModel(PLAIN, CHAT, vision=False, max_prompt_tokens=64_000),
        PlanModel(DISABLED, RESPONSES, policy="disabled"),
    )
}


def user_record(origin):
    premium = {
        "entitlement": 300,
        "remaining": 225,
        "percent_remaining": 75,
        "unlimited": False,
        "overage_count": 0,
        "overage_permitted": False,
    }
    return {
        "login": LOGIN,
        "copilot_plan": "individual_pro",
        "chat_enabled": True,
        "endpoints": {"api": origin, "telemetry": f"{origin}/telemetry"},
        "quota_snapshots": {"premium_interactions": premium},
    }
