"""The failure that a person can mend."""


class Refusal(Exception):
    """Shown as it is, on a page or on stderr, so the message gives the cause and the remedy."""

    def __init__(self, message: str, *, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
