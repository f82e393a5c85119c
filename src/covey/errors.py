"""The error that users can fix."""

import difflib


class InputError(Exception):
    """Bad input. The message is one line that names the file, the key and the cause."""


def suggest(word: str, choices: list[str]) -> str:
    """Return a hint for a word that is none of `choices`."""
    close = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean {close[0]!r}?" if close else "expected one of " + ", ".join(choices)
