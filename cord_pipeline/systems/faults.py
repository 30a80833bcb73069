"""Ways in which an attempt fails, beyond those that `interface` offers every kind."""

import re
import signal

from cord_pipeline.model.errors import InputError
from cord_pipeline.model.predictions import ErrorKind
from cord_pipeline.systems.interface import TryAgain

MAX_ANSWER_BYTES = 32 * 2**20

# How curl and the common Python clients word a service that is down, or a key that is wrong.
_OUTAGE_WORDS = re.compile(
    r"connect(ion)? ?(refused|error)|(could not|couldn't|failed to) (connect|resolve)"
    r"|name or service not known|unauthori[sz]ed|authentication|api.?key|error:? 40[13]\b",
    re.I,
)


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


class Outage(TryAgain):
    """A fault that is more likely the service's than the document's. Several stop the run."""


class Refusal(Outage):
    """An outage that waiting does not mend, such as a model that does not exist."""


def is_outage(error: Exception) -> bool:
    """A program or function that calls a service can tell of it only in its error's words."""
    return isinstance(error, Outage) or bool(_OUTAGE_WORDS.search(describe_error(error)))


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
