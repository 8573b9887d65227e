"""Does your LLM judge score the work, or the name on it?"""
