import asyncio

import agents
import openai
import pytest

agents.set_tracing_disabled(True)


@agents.function_tool
def track_order(order: int) -> str:
    """Finds an order."""
    return f"{order} is in Leeds"


@pytest.fixture
def run(connection):
    alice = connection()

    async def once(input, stream=True, settings=alice, **options):
        async with openai.AsyncOpenAI(**settings) as client:
            model = agents.OpenAIResponsesModel("agent", client)
            agent = agents.Agent(name="Support", model=model, tools=[track_order])
            if not stream:
                return await agents.Runner.run(agent, input, **options)
            result = agents.Runner.run_streamed(agent, input, **options)
            events = [e.data async for e in result.stream_events() if e.type == "raw_response_event"]
            text = "".join(e.delta for e in events if e.type == "response.output_text.delta")
            assert text == result.final_output
            return result

    return lambda *arguments, **options: asyncio.run(once(*arguments, **options))


@pytest.mark.parametrize("stream", [False, True])
class TestPlainAndStreamed:
    opening = "My name is Ada. Track order 77"
    question = "What is my name?"
    answer = "Your name is Ada. (Turn 2."

    def test_a_run_with_a_tool_call_is_continued_by_its_conversation(self, run, stream):
        first = run(self.opening, stream, conversation_id="ticket")
        assert "track_order returned: 77 is in Leeds" in first.final_output
        assert self.answer in run(self.question, stream, conversation_id="ticket").final_output

    def test_or_by_its_previous_response(self, run, stream):
        id = run(self.opening, stream).last_response_id
        assert self.answer in run(self.question, stream, previous_response_id=id).final_output

    def test_or_by_its_whole_history(self, run, stream):
        history = run(self.opening, stream).to_input_list()
        history.append({"role": "user", "content": self.question})
        assert self.answer in run(history, stream).final_output

    def test_an_error_is_typed(self, run, stream, connection):
        with pytest.raises(openai.BadRequestError) as raised:
            run("Hello", stream, settings=connection("undefined"))
        assert raised.value.code == "invalid_id"

    def test_a_failed_turn_is_an_error(self, run, stream):
        """python.check.ts counts how often this input reached the agent."""
        with pytest.raises(agents.ModelBehaviorError if stream else openai.InternalServerError):
            run(f"Count me {stream} [failed]", stream)


def test_a_run_outlasts_a_broken_stream(run, broken_stream):
    result = run(f"Track order 77 {broken_stream}")
    assert result.final_output == "track_order returned: 77 is in Leeds (Turn 1.)"


def test_the_error_event_ends_a_run(run):
    with pytest.raises(openai.APIError) as raised:
        run("[cut and forgotten]")
    assert raised.value.code == "stream_interrupted"
