"""The two model calls of a peer's turn, through the SDK's ordinary methods. The prompts are about Sohri's size."""

import json

from openai import AsyncOpenAI

MODEL = "scripted"
HISTORY_TURNS = 10
UNDERSTAND = "Report what the user's last words mean, as JSON. " * 50
WORD = "Word the next reply of a voice assistant, kindly. " * 35
SCHEMA = {
    "type": "object",
    "properties": {"intent": {"type": "string"}, "dialogue_act": {"type": "string"}},
    "required": ["intent", "dialogue_act"],
    "additionalProperties": False,
}
LAYOUT = {"type": "json_schema", "json_schema": {"name": "understanding", "strict": True, "schema": SCHEMA}}

client = AsyncOpenAI()


async def understand(history, text):
    completion = await client.chat.completions.create(
        model=MODEL, messages=messages(UNDERSTAND, history=history[-4:], user_said=text), response_format=LAYOUT
    )
    return json.loads(completion.choices[0].message.content)


async def word(history, text, understanding):
    prompt = messages(WORD, history=history[-HISTORY_TURNS:], user_said=text, understanding=understanding)
    completion = await client.chat.completions.create(model=MODEL, messages=prompt)
    return completion.choices[0].message.content


def messages(instructions, **data):
    return [
        {"role": "system", "content": instructions},
        {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
    ]
