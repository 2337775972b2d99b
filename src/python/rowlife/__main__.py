"""The `rowlife` command."""

import signal
import sys

from . import _native


def main() -> None:
    """Run the command with this process's arguments, and exit with its status."""
    # The command has handlers of its own, and leaves alone a signal that it was started with ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    program = "rowlife" if __name__ == "__main__" else sys.argv[0]
    sys.exit(_native.main([program, *sys.argv[1:]]))


if __name__ == "__main__":
    main()
