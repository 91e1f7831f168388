"""A server that issues OAuth access tokens at any path, in the form that Azure and Google share."""

import base64
import json
import time
from pathlib import Path

from harness.fake_server import FakeServer, Reply, Request, json_reply


def _part(content: dict[str, object]) -> str:
    return base64.urlsafe_b64encode(json.dumps(content).encode()).decode().rstrip("=")


class FakeTokens(FakeServer):
    """Tests look at `requests` for what was shown to it."""

    def __init__(self, certificate: Path | None = None) -> None:
        now = int(time.time())
        # Azurite reads these claims, and checks no signature.
        claims = {"aud": "https://storage.azure.com", "iss": "https://sts.windows.net/tenant/"}
        times = {"iat": now - 60, "nbf": now - 60, "exp": now + 3600}
        self.token = f"{_part({'alg': 'HS256', 'typ': 'JWT'})}.{_part({**claims, **times})}.c2ln"
        super().__init__(certificate)

    def serve(self, request: Request) -> Reply:
        if request.query.get("recursive"):  # Compute Engine describes the account first.
            return json_reply({"email": "default", "scopes": []})
        issued = {"issued_token_type": "urn:ietf:params:oauth:token-type:access_token"}
        return json_reply(
            {"access_token": self.token, "token_type": "Bearer", "expires_in": 3600, **issued}
        )
