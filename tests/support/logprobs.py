"""Replies that come with the probabilities of their tokens."""

import math


def tokens(*parts):
    """A part is a certain token, or the probability of each rival with the sampled one first."""
    odds = [{part: 1.0} if isinstance(part, str) else part for part in parts]
    listed = [[_entry(*rival) for rival in each.items()] for each in odds]
    return [{**rivals[0], "top_logprobs": rivals} for rivals in listed]


def text_of(listed):
    return "".join(token["token"] for token in listed)


def answer_with(provider, parts_for):
    """Has the loopback provider reply with `parts_for(request)`, and with probabilities where it is asked."""

    def intercept(request):
        listed = tokens(*parts_for(request))
        reply = provider.completion(request, text_of(listed))
        if request.body.get("logprobs"):
            reply.body["choices"][0]["logprobs"] = {"content": listed}
        elif "message.output_text.logprobs" in request.body.get("include", ()):
            reply.body["output"][-1]["content"][0]["logprobs"] = listed
        return reply

    provider.intercept = intercept


def _entry(token, chance):
    return {"token": token, "logprob": math.log(chance) if chance else -9999.0, "bytes": list(token.encode())}
