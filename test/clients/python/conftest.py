"""python.check.ts starts the stack. stack.ts has the faults that an input names in brackets."""

import os
import uuid

import pytest


@pytest.fixture
def connection():
    """Makes all that a client is told. By default it speaks for a new user."""
    return lambda user=None: {
        "base_url": f"{os.environ['SWITCHBOARD_URL']}/api/v1",
        "api_key": "unused",
        "default_headers": {
            "x-functions-key": os.environ["SWITCHBOARD_KEY"],
            "x-user-id": user or str(uuid.uuid4()),
        },
    }


@pytest.fixture(params=os.environ["BROKEN_STREAMS"].split(","))
def broken_stream(request):
    return f"[{request.param}]"
