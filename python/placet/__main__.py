"""The `placet` command, which `python -m placet` runs too."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command line of this process, and give its exit status."""
    # The command has a handler of its own, which prints the partial result.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["placet", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
