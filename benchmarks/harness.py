"""What the benchmark groups share: timing in and out of process, and the peers."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
RSA_EXACT = [str(Path(sys.executable).with_name("rsa-exact"))]


class Figure(NamedTuple):
    job: str
    ours: str
    peer: str = ""
    result: str = ""  # a ratio or a share
    target: str = ""
    met: bool | None = None


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def webppl(program):
    """The command that runs a program in real WebPPL. WEBPPL names the folder of its npm package."""
    folder = Path(os.environ.get("WEBPPL", HERE.parent / "node_modules" / "webppl"))
    if not folder.is_dir():
        sys.exit("WebPPL is missing: run `npm install webppl@0.9.15`, or set WEBPPL to the package's folder")
    return ["node", str(folder / "webppl"), str(program)]


def memo(program):
    """The command that runs a program in memo. MEMO_PYTHON names a Python that has it."""
    if "MEMO_PYTHON" not in os.environ:
        sys.exit("set MEMO_PYTHON to a Python, 3.12 or later, that has memo-lang")
    return [os.environ["MEMO_PYTHON"], str(program)]


def process(command, repeats=3, statuses=(0,)):
    """The fastest of some whole-process runs."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            raise RuntimeError(f"{command} failed")
        runs.append(Run(time.perf_counter() - start, usage.ru_maxrss / 1024, output))
    return min(runs)


def seconds(work, repeats=3):
    """The fastest of some calls in this process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def speedup(job, ours, peer, peer_name, target=None):
    ratio = peer / ours
    wanted = f"{target:.3g}x" if target else ""
    met = ratio >= target if target else None
    return Figure(job, duration(ours), f"{peer_name} {duration(peer)}", f"{ratio:.1f}x", wanted, met)


def against_webppl_on_each(job, times, target, least=None):
    """The mean and the worst of some models' times, ours and WebPPL's."""
    ratios = {name: peer / ours for name, (ours, peer) in times.items()}
    if target:
        yield mean_speedup(f"{job}, on {len(times)} models", ratios.values(), target)
    worst = min(ratios, key=ratios.get)
    yield speedup(f"{job}, the worst: {worst}", *times[worst], "WebPPL", least)


def mean_speedup(job, ratios, target):
    mean = statistics.geometric_mean(ratios)
    return Figure(f"{job}, geometric mean", "", "", f"{mean:.1f}x", f"{target:g}x", mean >= target)
