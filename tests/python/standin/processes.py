"""Stopping child processes, always by their own id."""

import contextlib
import os
import signal
import subprocess


def stop(process: subprocess.Popen, grace_seconds: float = 10) -> None:
    process.terminate()
    try:
        process.wait(grace_seconds)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def kill_group(leader: subprocess.Popen) -> None:
    """Kill a process that was started in a session of its own, and its children."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()
