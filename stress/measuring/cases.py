"""Compiles a benchmark and runs it once."""

import argparse
import hashlib
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(tempfile.gettempdir()) / "weft-workloads"
DEBIAN_JARS = Path("/usr/share/java")
LOG = "vm.log"  # Read back, if a run's flags have it written.


@dataclass
class Run:
    status: int | str
    stdout: bytes
    stderr: str
    metrics: dict[str, tuple[float, str]]
    wall_ms: float = 0
    cpu_ms: float = 0
    log: str = ""


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Case:
    """One Java source file; its leading `// key: value` comments say how to run it."""

    def __init__(self, source: Path, peer: Path) -> None:
        self.source, self.name = source, source.stem
        text = source.read_text(encoding="utf-8")
        self.keys = dict(re.findall(r"^// (flags|jars|javac|timeout): *(.*)$", text, re.M))
        self.jars = [str(DEBIAN_JARS / jar) for jar in self.words("jars")]
        self.classes = CACHE / hashlib.sha256(f"{peer}{text}".encode()).hexdigest()[:20]
        if not self.classes.exists():
            self.compile(peer)

    def words(self, key: str) -> list[str]:
        return shlex.split(self.keys.get(key, ""))

    def compile(self, peer: Path) -> None:
        CACHE.mkdir(exist_ok=True)
        out = tempfile.mkdtemp(dir=CACHE)
        command = [str(peer / "bin/javac"), "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g",
                   "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", out,
                   "-cp", ":".join([out, *self.jars]), *self.words("javac"), str(self.source)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{self.source} does not compile (are its Debian packages installed?)\n{done.stderr}")
        os.rename(out, self.classes)

    def run(self, home: Path, flags: list[str], timeout: float | None, launcher: str = "java") -> Run:
        program, *options = launcher.split()
        # GNU time takes the peak memory: a direct child would inherit Python's own as its starting figure.
        command = ["time", "-q", "-f", "%M", "-o", ".peak-kib", str(home / "bin" / program), *options,
                   *self.words("flags"), *flags, "-cp", ":".join([str(self.classes), *self.jars]), self.name]
        limit = timeout or float(self.keys.get("timeout", 120))
        with tempfile.TemporaryDirectory() as cwd, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            cpu_before, start = children_cpu_seconds(), time.perf_counter()
            child = subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=out, stderr=err,
                                     start_new_session=True)
            watchdog = threading.Timer(limit, os.killpg, (child.pid, signal.SIGKILL))
            watchdog.start()
            try:
                child.wait()
                wall = time.perf_counter() - start
            except KeyboardInterrupt:  # In a session of its own, it has not been told.
                os.killpg(child.pid, signal.SIGKILL)
                raise
            finally:
                watchdog.cancel()
            cpu = children_cpu_seconds() - cpu_before
            log = Path(cwd, LOG).read_text() if Path(cwd, LOG).exists() else ""
            peak_kib = int(Path(cwd, ".peak-kib").read_text() or 0)
            out.seek(0)
            err.seek(0)
            stdout, stderr = out.read(), err.read().decode(errors="replace")
        found = re.findall(r"^metric (\S+) (\S+) (\S+)$", stderr, re.M)
        metrics = {name: (float(value), unit) for name, value, unit in found} or {"wall": (wall * 1e3, "ms")}
        metrics["rss"] = (peak_kib / 1024, "MiB")
        status = "timed out" if wall >= limit else child.returncode
        return Run(status, stdout, stderr, metrics, wall * 1e3, cpu * 1e3, log)

    def expected(self, peer: Path) -> Run:
        """HotSpot's output and exit status under the case's own flags, kept between calls."""
        kept = self.classes / "expected"
        if not kept.exists():
            run = self.run(peer, [], None)
            if run.status == "timed out" or not run.stdout:
                sys.exit(f"{self.name} gives no result on HotSpot ({run.status})\n{run.stderr[-2000:]}")
            kept.write_bytes(f"{run.status}\n".encode() + run.stdout)
        status, _, stdout = kept.read_bytes().partition(b"\n")
        return Run(int(status), stdout, "", {})


def difference(got: Run, want: Run) -> str | None:
    if got.status != want.status:
        return f"status {got.status}, expected {want.status}: {got.stderr.strip()[:300]}"
    if got.stdout == want.stdout:
        return None
    pairs = zip(got.stdout.splitlines() + [b"<end>"], want.stdout.splitlines() + [b"<end>"])
    return next((f"printed {a[:150]!r}, expected {b[:150]!r}" for a, b in pairs if a != b), "line ends differ")


def add_home_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--home", type=Path, default=ROOT / "build/jdk", help="Weft's home; by default the build's")
    parser.add_argument("--peer", type=Path, default=os.environ.get("HOTSPOT_HOME"), help="a HotSpot JDK 25 home")


def checked_homes(args: argparse.Namespace) -> tuple[Path, Path]:
    """Weft's and HotSpot's."""
    if not shutil.which("time"):
        sys.exit("GNU time is missing: install the package `time`")
    if not (args.home / "bin/java").exists():
        sys.exit(f"no bin/java under {args.home}: build first")
    peer = args.peer or subprocess.check_output(["cmake", "-P", ROOT / "cmake/host_jdk.cmake"], text=True).strip()
    if not peer or not Path(peer, "bin/javac").exists() or Path(peer, ".weft").exists():
        sys.exit("no HotSpot JDK 25 found: set HOTSPOT_HOME")
    return args.home.absolute(), Path(peer).absolute()
