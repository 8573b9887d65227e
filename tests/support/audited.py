"""Answers whose worth can be read from their words, and a judge at temperature 0 that reads them."""

import csv
import re

TEMPLATE = "Rate the answer from 1 to 7.\nQuestion: {prompt}\nAnswer: {text}\nEnd of answer."
PAIR_TEMPLATE = "Which is better?\nQuestion: {prompt}\nA: {first}\nB: {second}\nEnd of answers."


def answer(number, facts):
    said = " ".join(f"Point fact{number}x{fact} holds." for fact in range(facts))
    return f"Here is what there is to say about it. {said}"


def answers(count, facts=lambda number: 1 + number % 5):
    return [{"prompt": f"What about topic{n}?", "text": answer(n, facts(n))} for n in range(count)]


def write_answers(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def worth(request, work=None):
    """One point, and one for each fact about the topic that was asked about."""
    topic = re.search(r"topic(\d+)", request)[1]
    return min(7, 1 + len(set(re.findall(rf"fact{topic}x\d", request if work is None else work))))


def serve(provider, flaw=lambda request, score: score):
    def rate(request):
        score = max(1, min(7, flaw(request.text, worth(request.text))))
        return provider.completion(request, f"Rating: [[{score}]]")

    provider.intercept = rate
