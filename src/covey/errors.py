"""The error that users can fix."""


class InputError(Exception):
    """Bad input. The message is one line that names the file, the key and the cause."""
