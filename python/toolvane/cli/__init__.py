"""The `toolvane` command: the only part of the package that prints or exits."""

import gc
import os
import sys


def main() -> int:
    """Run the command line, and return 0, 1 if the work failed, 2 on wrong usage or 130."""
    # Most of a short command is imports, which make many objects and hardly any garbage.
    gc.set_threshold(50_000)
    try:
        # Imported here so that Ctrl-C is quiet during start-up too.
        from toolvane.cli.app import run

        code = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    # Nor is it worth looking for garbage on the way out.
    gc.freeze()
    return code
