"""`python -m toolvane` is the `toolvane` command."""

import sys

from toolvane.cli import main

sys.exit(main())
