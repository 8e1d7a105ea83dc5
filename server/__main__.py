"""Runs the `gateway` command without installing it: as `python -m server`, or by this file's path."""

import sys
from pathlib import Path

if __name__ == "__main__":
    if (root := str(Path(__file__).absolute().parents[1])) not in sys.path:
        sys.path.insert(0, root)

    from responses_gateway import main

    main()
