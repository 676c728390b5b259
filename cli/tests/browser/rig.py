"""A real coordinator, mock workers that speak its gRPC, and a browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grpc
from selenium import webdriver
from xxhash import xxh3_64_intdigest

NQUEENS = os.environ["NQUEENS"]
# Only turns a hang into a failure: no test measures time.
PATIENCE = 120
PROTOCOL = 6

sys.path.append(str(Path(__file__).resolve().parents[3] / "proto/nqueens/v1"))
messages, services = grpc.protos_and_services("nqueens.proto")


def eventually(what, probe):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return found


class Program:
    """`nqueens`, killed at the end of the test."""

    def __init__(self, test, *arguments, **variables):
        self.log = Path(test.enterContext(tempfile.TemporaryDirectory())) / "log"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NQUEENS_")}
        with self.log.open("w") as log:
            self.process = subprocess.Popen([NQUEENS, *arguments], stdout=log, stderr=log, env=inherited | variables)
        test.addCleanup(self.kill)

    def logged(self, pattern):
        return eventually(pattern, lambda: re.search(pattern, self.log.read_text()))[1]

    def kill(self):
        self.process.kill()
        self.process.wait()


class Coordinator(Program):
    def __init__(self, test, arguments, http=":0", **variables):
        options = ["--no-state", "--lease", "1h", "--listen", ":0", "--http", http, "--insecure"]
        super().__init__(test, "coordinator", *arguments.split(), *options, **variables)
        self.url = self.logged(r"dashboard at (\S+)\n")
        self.address = self.logged(r"listening on (\S+);")


def true_counts(plan):
    """The count of each unit, from a run of its own."""
    with tempfile.TemporaryDirectory() as folder:
        ledger = ["--state", f"{folder}/run.db"]
        subprocess.check_output([NQUEENS, "count", "--quiet", *plan.split(), *ledger])
        rows = subprocess.check_output([NQUEENS, "export", "--format", "jsonl", *ledger])
    return {row["unit"]: int(row["count"]) for row in map(json.loads, rows.splitlines())}


def report(unit, count, kernel):
    seed = xxh3_64_intdigest(kernel.removeprefix("KERNEL_").lower().encode(), seed=unit)
    checksum = xxh3_64_intdigest(count.to_bytes(16, "little"), seed=seed)
    return messages.Report(unit=unit, count_low=count, kernel=kernel, cpu_micros=500_000, checksum=checksum)


class Fleet:
    """Any number of mock workers on one connection. A name is a worker."""

    def __init__(self, test, coordinator):
        channel = grpc.insecure_channel(coordinator.address, [("grpc.enable_http_proxy", 0)])
        self.stub = services.CoordinatorStub(test.enterContext(channel))
        self.ids = {}
        self.run = self.stub.Join(messages.JoinRequest(protocol=PROTOCOL, worker=self.worker("first"))).run

    def worker(self, name):
        number = self.ids.setdefault(name, len(self.ids) + 1)
        return messages.Worker(id=number, name=name, build="mock", kernel="KERNEL_AVX2", threads=2, protocol=PROTOCOL)

    def beat(self, name, counts=(), kernel="KERNEL_AVX2", held=()):
        """Reports pairs of a unit and a count, and returns the units leased."""
        reports = [report(unit, count, kernel) for unit, count in counts]
        orders = self.stub.Beat(
            messages.BeatRequest(run=self.run, worker=self.worker(name), reports=reports, held=held)
        )
        return [lease.unit for lease in orders.leases]


def chromium():
    """A browser that can reach nothing but loopback."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in [
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def emulate(browser, width, height, scheme):
    screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
