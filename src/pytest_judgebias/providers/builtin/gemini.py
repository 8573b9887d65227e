"""Gemini's OpenAI-style endpoint."""

from ..chat import ChatProvider


class Gemini(ChatProvider):
    name = "gemini"
    base_url = "https://generativelanguage.googleapis.com/v1beta/openai"
    key_env = "GEMINI_API_KEY"
    bounds_arrays = False
    reserved_params = (*ChatProvider.reserved_params, "seed")


PROVIDER = Gemini()
