"""The two Responses routes: their gateway.toml tables, and a ChatGPT login without a browser.

with Issuer() as issuer, ResponsesStandIn(PLAN, issuer=issuer) as plan:
    gateway = new_gateway({"providers": {"chatgpt": plan_provider(plan)}})
    signed_in(gateway, issuer).start()
"""

import json
import time

from tests.harness.providers import key_setting
from tests.standins.responses import GPT, LOCAL, PLAIN

PLAN_MODEL = f"chatgpt/{GPT}"
OPENAI_MODEL = f"openai/{GPT}"
PLAIN_MODEL = f"plain/{LOCAL}"


def plan_provider(standin, **settings):
    return {"type": "codex-subscription", "baseUrl": standin.base_url, "issuer": standin.issuer.url, **settings}


def responses_provider(standin, folder, **settings):
    table = {"type": "responses-api", "baseUrl": standin.base_url, **key_setting(standin, folder)}
    return table | ({"plainFunctions": True} if standin.flavour == PLAIN else {}) | settings


def signed_in(gateway, issuer, provider_id="chatgpt", **options):
    """Return the gateway, with the file that `gateway login` would have left."""
    LoginFile(gateway.home, provider_id).sign_in(issuer, **options)
    return gateway


class LoginFile:
    def __init__(self, home, provider_id="chatgpt"):
        self.path = home / "logins" / f"{provider_id}.json"

    def sign_in(self, issuer, *, user="ada", expires_in=3600, **changes):
        """Return the issuer's record of the new login."""
        grant, tokens = issuer.grant(user)
        login = {
            "version": 1,
            "issuer": issuer.url,
            "client_id": grant.client_id,
            "subject": user,
            "access_token": tokens["access_token"],
            "refresh_token": tokens["refresh_token"],
            "scopes": tokens["scope"].split(),
            "expires_at": time.time() + expires_in,
        }
        self.write(json.dumps(login | changes))
        return grant

    def read(self):
        return json.loads(self.path.read_text())

    def expire(self):
        self.write(json.dumps(self.read() | {"expires_at": 0}))

    def write(self, text):
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        draft = self.path.with_suffix(".draft")
        draft.touch(0o600)
        draft.write_text(text)
        draft.replace(self.path)
