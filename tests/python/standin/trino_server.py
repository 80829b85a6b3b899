"""Configures and starts a one-node Trino server."""

import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from standin.install import SetupError
from standin.trino_client import Trino, TrinoError

START_SECONDS = 240
JVM_OPTIONS = (
    "-Xmx3G",
    # Throughput is all that counts here, on few cores and in a short life.
    "-XX:+UseSerialGC",
    "-Xmn600M",
    "-XX:MetaspaceSize=512M",
    "-XX:+UseTransparentHugePages",
    "-XX:TieredStopAtLevel=1",
    "-XX:ReservedCodeCacheSize=256M",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djdk.attach.allowAttachSelf=true",
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
    "-Dcom.amazonaws.sdk.disableEc2Metadata=true",
    "-Daws.disableEc2Metadata=true",
)
PROPERTIES = {
    "coordinator": "true",
    "node-scheduler.include-coordinator": "true",
    "node.environment": "standin",
    "node.id": "standin",
    "node.bind-ip": "127.0.0.1",
    "node.internal-address": "127.0.0.1",
    "http-server.log.enabled": "false",
    "web-ui.enabled": "false",
    "plugin.dir": "plugin",
    # Each table bucket gets a catalog when a query first names it.
    "catalog.management": "dynamic",
    "catalog.store": "memory",
    # DESCRIBE OUTPUT takes its query in a header, percent-encoded.
    "http-server.max-request-header-size": "2MB",
    # The limit of 100 partitions is per writer, so only one writer makes it Athena's.
    "task.max-writer-count": "1",
    "task.scale-writers.enabled": "false",
    # Nobody reads these estimates and timings, and no plan depends on them.
    "collect-plan-statistics-for-all-queries": "false",
    "task.per-operator-cpu-timer-enabled": "false",
    "task.statistics-cpu-timer-enabled": "false",
    # It adds a column to most joins, and so a class to generate.
    "optimizer.optimize-hash-generation": "false",
    # Finished queries hold on to their plans, which are large here.
    "query.max-history": "10",
    "query.min-expire-age": "30s",
    # Trino would keep finished tasks for 15 minutes, and reread them all five times a second.
    "task.info.max-age": "30s",
}


@contextmanager
def running(installation: Path, folder: Path) -> Iterator[Trino]:
    if not shutil.which("java"):
        raise SetupError("Trino needs Java 17, and java is not on the PATH")
    port = _free_port()
    _configure(installation, folder, port)
    log = folder / "trino.log"
    command = ["java", *JVM_OPTIONS, "-Dconfig=config.properties", "-cp", f"{installation}/lib/*"]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "io.trino.server.TrinoServer"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        trino = Trino(port)
        _await(trino, process, log)
        yield trino
    finally:
        # It keeps no state, so there is nothing to shut down gently.
        process.kill()
        process.wait()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _configure(installation: Path, folder: Path, port: int) -> None:
    (folder / "plugin").mkdir(parents=True)
    for plugin in ("hive", "iceberg"):
        (folder / "plugin" / plugin).symlink_to(installation / "plugin" / plugin)
    properties = {
        **PROPERTIES,
        "http-server.http.port": port,
        "discovery.uri": f"http://127.0.0.1:{port}",
    }
    lines = (f"{name}={value}\n" for name, value in properties.items())
    (folder / "config.properties").write_text("".join(lines))


def _await(trino: Trino, process: subprocess.Popen, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            trino.run("select 1")
            return
        except (OSError, TrinoError):
            time.sleep(0.5)
    raise SetupError(f"Trino did not start; it needs Java 17.\n{log.read_text()[-3000:]}")
