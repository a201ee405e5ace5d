"""Asks the gateway through the Python SDKs, and prints what came back as JSON."""
import json
import sys

import ollama
import openai

url, key, model, embedder, tool = sys.argv[1:]
tools = [json.loads(tool)]
question = [{"role": "user", "content": "Give me the forecast for Oslo."}]
plain = openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)
local = ollama.Client(host=url, headers={"authorization": f"Bearer {key}"})

with plain.chat.completions.stream(model=model, messages=[{"role": "user", "content": "Say hello."}], temperature=0) as stream:
    chat = stream.get_final_completion().choices[0].message.content
with plain.responses.stream(model=model, input="Say hello.", temperature=0) as stream:
    response = stream.get_final_response().output_text
called = plain.chat.completions.create(model=model, messages=question, tools=tools, tool_choice="required", temperature=0)
parts = local.chat(model=model, messages=question, stream=True, options={"num_predict": 12})

print(json.dumps({
    "texts": [chat, response, "".join(part.message.content for part in parts)],
    "call": called.choices[0].message.tool_calls[0].function.name,
    "widths": [
        len(plain.embeddings.create(model=embedder, input="a cat").data[0].embedding),
        len(local.embed(model=embedder, input="a cat").embeddings[0]),
    ],
    "models": sorted(each.model for each in local.list().models),
    "capabilities": local.show(model).capabilities,
}))
