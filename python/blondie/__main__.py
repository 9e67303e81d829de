"""`python -m blondie` is the `blondie` command."""

import sys

import blondie_command

if __name__ == "__main__":
    blondie_command.main([sys.executable, "-m", "blondie"])
