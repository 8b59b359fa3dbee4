"""An agent on Microsoft's server SDK, set up to run behind the emulator."""

import asyncio
import functools
import time

from azure.ai.agentserver.responses import (
    FoundryStorageProvider,
    ResponsesAgentServerHost,
    TextResponse,
)
from azure.core.credentials import AccessToken


class TestCredential:
    async def get_token(self, *_scopes, **_options):
        return AccessToken("emulator", int(time.time()) + 3600)


store = FoundryStorageProvider(TestCredential())
# azure-core sends a token over plain HTTP only when told to, and the provider has no option for it.
store._client.send_request = functools.partial(store._client.send_request, enforce_https=False)

app = ResponsesAgentServerHost(store=store, configure_observability=None)


@app.response_handler
async def respond(request, context, cancelled):
    """Lists all that the user has said. "wait" runs until cancelled, and "fail" raises."""
    history = await context.get_history()
    said = [item["content"][0]["text"] for item in history if item.get("role") == "user"]
    said.append(await context.get_input_text())

    async def pieces():
        if said[-1] == "wait":
            await cancelled.wait()
        if said[-1] == "fail":
            raise RuntimeError("asked to fail")
        for text in said:
            yield f"[{text}]"
            await asyncio.sleep(0)

    return TextResponse(context, request, text=pieces())


app.run(host="127.0.0.1")
