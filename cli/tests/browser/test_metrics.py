"""The metrics, judged by Prometheus's own checker."""

import subprocess
import unittest
from urllib.request import ProxyHandler, build_opener

from rig import Coordinator, Fleet, eventually


class Metrics(unittest.TestCase):
    def scrape(self, coordinator):
        with build_opener(ProxyHandler({})).open(coordinator.url + "metrics") as answer:
            text = answer.read().decode()
        checked = subprocess.run(
            ["promtool", "check", "metrics"], input=text, text=True, capture_output=True, check=False
        )
        self.assertEqual((checked.returncode, checked.stdout + checked.stderr), (0, ""), text)
        return text

    def test_they_pass_promtool_with_and_without_estimates(self):
        coordinator = Coordinator(self, "24 --shard 1/2")
        self.assertNotIn("nqueens_time_left_seconds", self.scrape(coordinator))
        fleet, units = Fleet(self, coordinator), []

        def counted_some_more():
            units[:] = fleet.beat('a "quoted" name', [(unit, unit) for unit in units])
            text = self.scrape(coordinator)
            return "nqueens_time_left_seconds" in text and "nqueens_projected_solutions" in text and text

        self.assertNotIn("quoted", eventually("every metric", counted_some_more))
