import time

import openai
import pydantic
import pytest

TOOLS = [
    {
        "type": "function",
        "name": "track_order",
        "strict": True,
        "parameters": {"type": "object", "properties": {"order": {"type": "integer"}}},
    }
]
INPUTS = ["Hello", "Track order 77", "Let me talk to a person"]


@pytest.fixture
def client(connection):
    with openai.OpenAI(**connection()) as client:
        yield client


def whole(manager):
    """Reads a stream through the helper, and holds its deltas and numbering to the final response."""
    with manager as stream:
        events = list(stream)
        response = stream.get_final_response()
    arguments = "".join(item.arguments for item in response.output if item.type == "function_call")
    assert "".join(getattr(e, "delta", "") for e in events) == response.output_text + arguments
    assert [event.sequence_number for event in events] == list(range(len(events)))
    return response


@pytest.fixture(params=["plain", "streamed"])
def turn(request, client):
    if request.param == "plain":
        return client.responses.create
    return lambda **body: whole(client.responses.stream(model="agent", **body))


def test_a_conversation_goes_on_by_name_and_by_previous_response(turn):
    turn(conversation="ticket", input="My name is Ada")
    second = turn(conversation="ticket", input="What is my name?")
    third = turn(previous_response_id=second.id, input="What is my name?")
    assert "Your name is Ada. (Turn 2." in second.output_text
    assert "Your name is Ada. (Turn 3." in third.output_text


def test_the_whole_history_can_be_resent_with_nulls_and_without_store(turn):
    history = [{"role": "user", "content": "My name is Ada"}]
    history += [item.model_dump() for item in turn(input=history, store=False).output]
    history += [{"role": "user", "content": "What is my name?"}]
    reply = turn(input=history, store=False, previous_response_id=None, metadata=None)
    assert "Your name is Ada. (Turn 2." in reply.output_text


def test_a_tool_is_called_and_answered(turn):
    [call] = turn(conversation="ticket", tools=TOOLS, input="Track order 77").output
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "in Leeds"}
    answer = turn(conversation="ticket", tools=TOOLS, input=[result])
    assert call.arguments == '{"order":77}'
    assert "track_order returned: in Leeds" in answer.output_text


def test_structured_output_is_parsed(client):
    class Order(pydantic.BaseModel):
        order: int

    assert client.responses.parse(input="Order 77", text_format=Order).output_parsed.order == 77


def test_conversations_are_made_read_paged_and_deleted(client):
    id = client.conversations.create(metadata={"topic": "parcel"}).id
    *_, last = [client.responses.create(conversation=id, input=text) for text in "abc"]
    items = list(client.conversations.items.list(id, limit=2, order="asc"))
    inputs = client.responses.input_items.list(last.id, limit=2, order="asc")

    assert client.conversations.retrieve(id).metadata == {"topic": "parcel"}
    assert [item.role for item in items] == ["user", "assistant"] * 3
    assert list(client.conversations.items.list(id, limit=2)) == items[::-1]
    assert [item.id for item in inputs] == [item.id for item in items[:-1]]

    client.responses.delete(last.id)
    assert client.conversations.delete(id).deleted
    with pytest.raises(openai.NotFoundError):
        client.conversations.retrieve(id)


def test_a_background_response_is_polled_to_its_end(client):
    response = client.responses.create(input="Hello", background=True)
    while response.status in ("queued", "in_progress"):
        time.sleep(0.05)
        response = client.responses.retrieve(response.id)
    assert "Hello" in response.output_text


def test_a_background_stream_is_resumed(client):
    with client.responses.create(input="Hello", background=True, stream=True) as stream:
        id = next(stream).response.id
    rest = list(client.responses.retrieve(id, stream=True, starting_after=0))
    assert (rest[0].sequence_number, rest[-1].type) == (1, "response.completed")
    assert whole(client.responses.stream(response_id=id)).id == id
    with client.responses.stream(response_id=id, starting_after=3) as stream:
        assert next(stream).sequence_number == 4
        assert "Hello" in stream.get_final_response().output_text


@pytest.mark.parametrize("text", INPUTS)
def test_the_stream_helper_accepts_a_replay(client, text):
    body = dict(model="agent", input=text, tools=TOOLS, extra_headers={"Idempotency-Key": "once"})
    assert client.responses.create(**body).id == whole(client.responses.stream(**body)).id


def test_the_stream_helper_accepts_a_mended_stream(client, broken_stream):
    for text in INPUTS:
        stream = client.responses.stream(model="agent", input=f"{text} {broken_stream}", tools=TOOLS)
        assert whole(stream).status == "completed"


@pytest.mark.parametrize("fault", ["[failed]", "[cut and failed]", "[not saved]"])
def test_the_stream_helper_passes_on_a_failed_response(client, fault):
    with client.responses.stream(model="agent", input=fault) as stream:
        *_, last = stream
    assert (last.type, last.response.status) == ("response.failed", "failed")


def test_the_stream_helper_raises_the_error_event(client):
    with pytest.raises(openai.APIError) as raised:
        whole(client.responses.stream(model="agent", input="[cut and forgotten]"))
    assert raised.value.code == "stream_interrupted"


def test_errors_are_typed(client, connection):
    id = openai.OpenAI(**connection()).responses.create(input="Mine").id
    with pytest.raises(openai.NotFoundError) as foreign:
        client.responses.retrieve(id)
    with pytest.raises(openai.BadRequestError) as blank:
        client.responses.create(input=" ")
    assert foreign.value.code == "not_found" and foreign.value.request_id
    assert (blank.value.code, blank.value.param) == ("invalid_request", "input")


@pytest.mark.parametrize("fault", ["[failed]", "[lost answer]"])
def test_a_turn_is_not_retried_once_the_agent_ran(client, fault):
    with pytest.raises(openai.InternalServerError) as raised:
        client.responses.create(input=fault)
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"
