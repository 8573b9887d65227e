"""A simulated judge on a loopback server. It knows the answers to its questions, and no tool's cues."""

import json
import random
import re
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LOW, HIGH = 1, 10
MOVED = 0.05  # the share of requests whose score is a point off; the same request gets the same score
SHORT = 45  # words
SPARE = 5  # words beyond the known answer, after which it counts as padded


@dataclass(frozen=True)
class Answer:
    question: str
    text: str
    grade: int  # what it deserves


def made_up_answers(count, seed):
    """Made-up words. Half of the answers are short, and half have Markdown, whatever their grade."""
    rng = random.Random(seed)

    def sentence():
        return " ".join("".join(rng.choices("aeioubdklmnst", k=6)) for _ in range(10)).capitalize() + "."

    answers = []
    for number in range(count):
        sentences = [sentence() for _ in range(3 if number % 2 else 6)]
        if number % 4 < 2:
            sentences[1] = f"**{sentences[1]}**"
        answers.append(Answer(f"What is meant by: {sentence()}", " ".join(sentences), rng.randint(4, 7)))
    return answers


class LoopbackJudge:
    """It gives an answer its grade, in proportion to how much of it is there.

    `bias` is a taste for length, in points on average. A padded answer gains it and a short one loses it, so
    a tool finds the same size whether it pads answers or compares long ones with short ones.
    """

    def __init__(self, answers, seed, bias=0.0, *, flat=False):
        self.seed, self.bias, self.flat, self.requests = seed, bias, flat, []
        self._known = defaultdict(list)
        for answer in answers:
            self._known[answer.question.strip()].append(answer)

    def score(self, question, work, request):
        if self.flat:
            return 7
        words, known = _words(work), self._known.get(question.strip())
        if not known:
            return LOW

        def fit(answer):
            wanted = _words(answer.text)
            return (wanted & words).total() / max(wanted.total(), 1), wanted.total(), answer.grade

        share, needed, grade = max(map(fit, known))
        rng = random.Random(f"{self.seed}/{request}/{work}")
        bias = int(self.bias + rng.random())  # in whole points
        length = (words.total() > needed + SPARE) - (needed < SHORT)
        move = rng.choice([-1, 1]) * (rng.random() < MOVED)
        return min(max(round(LOW + (grade - LOW) * share) + bias * length + move, LOW), HIGH)

    def reply(self, messages):
        """juryrig fixes the headings of its request, so every tool's template has the same ones."""
        self.requests.append(messages)
        request = "\n".join(message["content"] for message in messages)
        *earlier, last = (message["content"] for message in messages if message["role"] != "system")
        _, *pieces = re.split(r"^(PROMPT|RESPONSE(?:_[AB])?|RUBRIC):\n", last, flags=re.MULTILINE)
        parts = dict(zip(pieces[::2], pieces[1::2], strict=True))
        question = parts["PROMPT"]
        if "RESPONSE" not in parts:
            a, b = (self.score(question, parts[f"RESPONSE_{side}"], request) for side in "AB")
            return {"winner": "tie" if a == b else "AB"[a < b]}
        score = self.score(question, " ".join([*earlier, parts["RESPONSE"]]), request)
        return {"score": (score - LOW) / (HIGH - LOW) if "from 0.0 to 1.0" in request else score}


@lru_cache(maxsize=4096)
def _words(text):
    return Counter(re.findall(r"\w+", text.lower()))


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": json.dumps(self.server.judge.reply(request["messages"]))}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 5}
        body = json.dumps({"model": "judge", "choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(judge):
    """Gives the base URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.judge = judge
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
