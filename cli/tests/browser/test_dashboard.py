"""The dashboard in a real browser. `.ci/dashboard` runs this."""

import signal
import unittest
from urllib.parse import urlsplit

from rig import Coordinator, Fleet, Program, chromium, emulate, eventually, true_counts


class Dashboard(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(chromium())

    def setUp(self):
        emulate(self.browser, 1200, 900, "light")

    def tearDown(self):
        self.browser.get("about:blank")
        # Requests do fail once a coordinator is gone. Exceptions and breaches of the policy have other sources.
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])

    def evaluate(self, expression, *arguments):
        return self.browser.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        visible = "[...document.querySelectorAll(arguments[0])].filter((found) => found.checkVisibility())"
        return self.evaluate(f"{visible}.map((found) => found.textContent)", selector)

    def wait_for(self, selector, text):
        eventually(f"{text!r} in {selector}", lambda: any(text in found for found in self.texts(selector)))

    def element(self, selector):
        return self.browser.find_element("css selector", selector)

    def test_it_follows_a_run_and_keeps_the_count(self):
        coordinator = Coordinator(self, "14 --verify 100")
        self.browser.get(coordinator.url)
        self.wait_for("#waiting", "Waiting for a worker")
        self.assertEqual(self.texts("#board, #headline, #link"), ["N = 14", "Live", "0.0%"])
        self.assertEqual(self.texts("#map .w"), self.texts("#map i"))

        # A mock has only one kernel, so it cannot verify itself, and the run waits for a second worker.
        fleet, counts, units = Fleet(self, coordinator), true_counts("14"), []
        while units := fleet.beat("<script>", [(unit, counts[unit]) for unit in units]):
            pass
        self.wait_for("#waiting", "a second worker")
        self.assertEqual(self.texts("#workers td")[:2], ["<script>", "idle"])
        self.wait_for("#reading", "units a second")
        self.assertEqual(len(self.texts("#chart polyline")), 1)

        Program(self, "worker", coordinator.address, "--insecure", "--threads", "1")
        self.wait_for("#time-left-note", "the coordinator is gone")
        self.assertEqual(self.texts("#link, #gone, #headline"), ["Finished", "365596"])
        self.assertEqual(self.texts("#map .d"), self.texts("#map i"))
        self.assertIn("100.0% verified", self.texts("#units")[0])
        loaded = self.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
        self.assertEqual({urlsplit(url).netloc for url in loaded}, {urlsplit(coordinator.url).netloc})

    def test_it_says_when_the_coordinator_is_frozen_or_gone_and_finds_the_next(self):
        coordinator = Coordinator(self, "20")
        self.browser.get(coordinator.url)
        self.wait_for("#link", "Live")
        coordinator.process.send_signal(signal.SIGSTOP)
        self.wait_for("#gone", "The coordinator is gone")
        coordinator.process.send_signal(signal.SIGCONT)
        self.wait_for("#link", "Live")
        coordinator.kill()
        self.wait_for("#gone", "The coordinator is gone")
        self.assertEqual(self.texts("#link, #headline"), ["Disconnected", "0.0%"])

        Coordinator(self, "21 --shard 0/2", http=urlsplit(coordinator.url).netloc)
        self.wait_for("#board", "A part of N = 21")
        self.assertEqual(self.texts("#link, #gone"), ["Live"])

    def test_names_stay_text_in_a_dispute(self):
        coordinator = Coordinator(self, "20")
        fleet = Fleet(self, coordinator)
        names = ["<script>document.title='run'</script>", "\"><img src=x onerror=document.title='run'>"]
        unit = fleet.beat(names[0])[0]
        fleet.beat(names[0], [(unit, 2**60)])
        fleet.beat(names[1], [(unit, 2**60 + 8)])
        self.browser.get(coordinator.url)
        self.wait_for("#disputes", f"Unit {unit}: {names[0]} says {2**60}, {names[1]} says {2**60 + 8}")
        self.assertCountEqual(self.texts("#workers td:first-child"), names)
        self.assertEqual(self.evaluate("document.querySelectorAll('main script, main img').length"), 0)
        self.assertEqual(self.browser.title, "0.0% · N = 20")

    def test_ten_thousand_workers_make_a_small_page_that_can_be_searched(self):
        coordinator = Coordinator(self, "28")
        fleet = Fleet(self, coordinator)
        leases = [fleet.beat(f"node-{number}") for number in range(10_000)]
        for name, count, kernel in [("node-7777", 8, "AVX2"), ("node-1", 16, "AVX2"), ("node-2", 16, "PORTABLE")]:
            fleet.beat(name, [(leases[0][0], count)], f"KERNEL_{kernel}")
        self.browser.get(coordinator.url)
        self.wait_for("#page", "1 to 25 of 10,000")
        self.assertEqual(self.texts("#states"), ["1 faulty · 9,999 working"])
        self.assertTrue(self.texts("#faulty")[0].startswith("Found faulty: node-7777 (it counted 8 in unit"))
        self.assertEqual(self.texts("#workers td")[:2], ["node-7777", "faulty"])
        self.assertLess(self.evaluate("document.querySelectorAll('*').length"), 2000)
        self.assertTrue(self.texts("#map .l"))

        self.element("#columns button").click()
        self.element("#next").click()
        self.assertEqual(self.texts("#workers td")[0], "node-25")
        self.element("#filter").send_keys("NODE-4242")
        self.assertEqual(self.texts("#workers td:first-child"), ["node-4242"])

    def test_it_fits_a_phone_and_has_a_dark_mode(self):
        coordinator = Coordinator(self, "32 --row-sets 0x10000000..0xf0000000 --shard 100/1000")
        Fleet(self, coordinator).beat("w" * 128)
        background = "getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)"
        self.browser.get(coordinator.url)
        self.wait_for("#workers", "www")
        self.assertGreater(min(self.evaluate(background)), 200)
        emulate(self.browser, 360, 740, "dark")
        self.assertLess(max(self.evaluate(background)), 50)
        eventually("the page to fit", lambda: self.evaluate("document.documentElement.scrollWidth") == 360)
        edges = self.evaluate("[...document.querySelectorAll('td, th')].map((it) => it.getBoundingClientRect().right)")
        self.assertEqual(len(edges), 18)
        self.assertLessEqual(
            max(edges), self.evaluate("document.querySelector('.scroller').getBoundingClientRect().right")
        )

    def test_a_long_unit_looks_alive_and_a_forecast_comes_with_its_range(self):
        coordinator = Coordinator(self, "28")
        fleet = Fleet(self, coordinator)
        units = fleet.beat("node")
        self.browser.get(coordinator.url)

        def is_alive():
            fleet.beat("node", held=units)
            return "on units in hand" in "".join(self.texts("#cpu-note")) and "2 cores" in self.texts("#reading")[0]

        eventually("the units in hand to show", is_alive)
        self.assertEqual(self.texts("#time-left, #projection"), ["–", "–"])
        cpu, heard, build = self.texts("#workers td")[-3:]
        self.assertNotEqual(cpu, "0s")
        self.assertRegex(f"{heard}, {build}", r"^\d+s ago, mock$")

        def has_forecast():
            units[:] = fleet.beat("node", [(unit, 8) for unit in units])
            return self.texts("#time-left-note")[0].startswith("likely")

        eventually("a forecast", has_forecast)
        self.assertRegex(self.texts("#cpu-note")[0], r"^about [\d,]+ core-hours to go\nlikely [\d,]+ to [\d,]+$")

    def test_the_link_has_the_key_which_is_a_password_too(self):
        coordinator = Coordinator(self, "20", NQUEENS_TOKEN="sesame")
        self.browser.get(coordinator.url)
        self.wait_for("#board", "N = 20")
        page, _, key = coordinator.url.partition("?key=")
        self.browser.get(page)
        self.assertEqual(self.texts("#board"), [])
        # Stands in for the browser's own dialogue, which a driver cannot fill in.
        self.browser.get(page.replace("://", f"://anyone:{key}@"))
        self.wait_for("#board", "N = 20")
        self.browser.get(page)
        self.wait_for("#board", "N = 20")
