"""The command line: `run` a command against the stand-in, or `serve` it until stopped."""

import argparse
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from standin import environment, launch, processes
from standin.install import SetupError


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m standin", description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    modes.add_parser("run").add_argument("command", nargs="+")
    modes.add_parser("serve").add_argument("--env-file", type=Path, required=True)
    options = parser.parse_args()

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, _exit)
    try:
        with launch.running() as variables:
            if options.mode == "run":
                return _run(options.command)
            return _serve(options.env_file, variables)
    except SetupError as error:
        print(f"standin: {error}", file=sys.stderr)
        return 1


def _exit(number: int, _frame: object) -> None:
    # A second signal must not cut the clean-up short.
    for other in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(other, signal.SIG_IGN)
    sys.exit(128 + number)


def _run(command: list[str]) -> int:
    try:
        process = subprocess.Popen(command)
    except OSError as error:
        raise SetupError(f"cannot run {command[0]}: {error.strerror}") from error
    try:
        code = process.wait()
    finally:
        processes.stop(process)
    return code if code >= 0 else 128 - code


def _serve(env_file: Path, variables: dict[str, str]) -> int:
    lines = [f"unset {' '.join(environment.CONFLICTING)}"]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in variables.items()]
    env_file.write_text("\n".join(lines) + "\n")
    print(f"standin: ready; source {env_file}", file=sys.stderr)
    try:
        while True:
            signal.pause()
    finally:
        env_file.unlink(missing_ok=True)


if __name__ == "__main__":
    sys.exit(main())
