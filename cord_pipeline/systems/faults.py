"""Ways in which an attempt fails, beyond those that `interface` offers every kind."""

import signal

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import ErrorKind
from cord_pipeline.systems.interface import TryAgain

MAX_ANSWER_BYTES = 32 * 2**20


class DocumentFailed(Exception):
    """This document failed, and the message is the whole story."""

    kind: ErrorKind = "error"


class Unreadable(DocumentFailed):
    """The system answered, with something that cannot be read."""

    kind = "unreadable answer"


class TimedOut(DocumentFailed):
    """The time limit stopped the attempt."""

    kind = "timeout"


class Unreachable(TryAgain):
    """Nothing answers at the address. If that outlasts the retries, the run stops."""


class TurnedAway(DocumentFailed):
    """The service did not read the document, as for lack of credit. That is never scored."""


class RateLimited(TryAgain):
    """The service turns the document away for now."""


def answer_too_long() -> DocumentFailed:
    return Unreadable(f"The answer is longer than {MAX_ANSWER_BYTES // 2**20} MB.")


def describe_error(error: BaseException) -> str:
    if isinstance(error, DocumentFailed | TryAgain | InputError) and str(error):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
