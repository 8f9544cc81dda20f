"""What to do about an error, in the command line's terms. The library knows nothing of flags."""

from toolvane.errors import ToolvaneError

_ADVICE = {
    "no_catalog": "make one with `toolvane build`, or name its folder with -c",
    "would_overwrite": "allow it with --overwrite",
}


def with_advice(error: ToolvaneError) -> str:
    """The error's message, and the advice for its cause if there is any."""
    advice = _ADVICE.get(error._code)
    return f"{error}; {advice}" if advice else str(error)
