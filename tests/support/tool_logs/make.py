"""Have the real Inspect AI and promptfoo write the logs in this folder again.

    python tests/support/tool_logs/make.py inspect     # in an environment with inspect-ai and openai
    python tests/support/tool_logs/make.py promptfoo   # with promptfoo on the PATH

Both talk only to the simulated models below, on a loopback port. The texts are model-written.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).absolute().parent
QUESTIONS = {"France": "Paris", "Peru": "Lima", "Kenya": "Nairobi"}
RUBRIC = "Names the right city"


def reply(request):
    """The writer `small` is wrong about Peru. The judge fails that, and gives no readable verdict on Kenya."""
    messages, model = request["messages"], request["model"]
    text = json.dumps(messages)
    country = next(name for name in QUESTIONS if name in text)
    if model == "judge":
        right = "Cusco" not in text
        if country == "Kenya":
            return {"content": "I would rather not say."}
        if RUBRIC in text:
            return {
                "content": json.dumps({"reason": "Checked.", "pass": right, "score": 0.9 if right else 0.2})
            }
        return {"content": f"Checked.\nGRADE: {'C' if right else 'I'}"}
    if request.get("tools") and messages[-1]["role"] == "user":
        function = {"name": "atlas", "arguments": json.dumps({"country": country})}
        return {"content": None, "tool_calls": [{"id": "call_1", "type": "function", "function": function}]}
    city = "Cusco" if (model, country) == ("small", "Peru") else QUESTIONS[country]
    return {"content": f"The capital of {country} is {city}."}


class Models(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        message = {"role": "assistant", **reply(request)}
        finish = "tool_calls" if "tool_calls" in message else "stop"
        completion = {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
        }
        body = json.dumps(completion).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def inspect_logs(url):
    os.environ.update(LOCAL_BASE_URL=url, LOCAL_API_KEY="none")
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import includes, model_graded_qa
    from inspect_ai.solver import generate, system_message, use_tools
    from inspect_ai.tool import tool

    @tool
    def atlas():
        async def execute(country: str):
            """Look a country up.

            Args:
                country: Its name.
            """
            return f"{country}: see page 12."

        return execute

    for log_format in ("json", "eval"):
        task = Task(
            name="capitals",
            dataset=[
                Sample(f"What is the capital of {country}?", target=city, id=country.lower())
                for country, city in QUESTIONS.items()
            ],
            solver=[system_message("Be brief."), use_tools(atlas()), generate()],
            scorer=[model_graded_qa(model="openai-api/local/judge"), includes()],
            epochs=2,
        )
        [log] = eval(
            task, model="openai-api/local/small", log_dir="logs", log_format=log_format, display="none"
        )
        assert log.status == "success", log.error
        shutil.copy(log.location, HERE / f"inspect.{log_format}")


def promptfoo_results(url):
    def provider(model):
        return {"id": f"openai:chat:{model}", "config": {"apiBaseUrl": url, "apiKey": "none"}}

    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Capital of {{country}}?"},
    ]
    config = {
        "prompts": ["What is the capital of {{country}}?", json.dumps(chat)],
        "providers": [provider("small"), provider("large")],
        "defaultTest": {"options": {"provider": provider("judge")}},
        "tests": [
            {
                "vars": {"country": country},
                "assert": [
                    {"type": "llm-rubric", "value": RUBRIC, "metric": "accuracy"},
                    {"type": "contains", "value": city},
                ],
            }
            for country, city in QUESTIONS.items()
        ],
    }
    Path("promptfooconfig.json").write_text(json.dumps(config))
    switched_off = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "REDTEAM_REMOTE_GENERATION")
    os.environ.update({f"PROMPTFOO_DISABLE_{name}": "1" for name in switched_off})
    os.environ.update(PROMPTFOO_CONFIG_DIR="state", PROMPTFOO_FAILED_TEST_EXIT_CODE="0")
    # With telemetry off it still reports that fact. As its proxy, the loopback server refuses the request.
    proxy = url.removesuffix("/v1")
    os.environ.update(IS_TESTING="1", https_proxy=proxy, http_proxy=proxy, no_proxy="127.0.0.1")
    os.environ.update({name.upper(): os.environ[name] for name in ("https_proxy", "http_proxy", "no_proxy")})
    outputs = ["promptfoo.json", "promptfoo.jsonl"]
    subprocess.run(
        ["promptfoo", "eval", "--no-cache", "--no-share", "--no-table", "-o", *outputs], check=True
    )
    for name in outputs:
        shutil.copy(name, HERE)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Models)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # outside any repository, so that the logs name no checkout
        make = {"inspect": inspect_logs, "promptfoo": promptfoo_results}[sys.argv[1]]
        make(f"http://127.0.0.1:{server.server_port}/v1")
