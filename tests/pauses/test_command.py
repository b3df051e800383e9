"""`weft pauses`, end to end. cmake/pauses.cmake sets the environment.

No check here depends on the machine's speed: a time is compared only with another measurement of the same event.
"""
import json
import math
import os
import pty
import re
import signal
import subprocess
import tempfile
import time
import unittest
import urllib.parse
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
WEFT = f"{os.environ['WEFT_HOME']}/bin/weft"
HOTSPOT = os.environ["HOTSPOT_HOME"]
SUBJECTS = os.environ["SUBJECTS"]
COLLECTORS = ["G1", "Z"]
SMALL_LOAD = ["--live-set", "8m", "--heap", "32m", "--allocation-rate", "100m", "--request-rate", "1000",
              "--warm-up", "0"]
SPINNING_METHOD = "spinInThisMethodWhoseNameIsLongEnoughToBeReplaced"


def subject(*arguments: str, classes: str = SUBJECTS) -> list[str]:
    return ["--", "--enable-native-access=ALL-UNNAMED", f"-Djava.library.path={SUBJECTS}", "-cp", classes, "Subject",
            *arguments]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="weft pauses é ")))

    def command(self, *arguments: str) -> list[str]:
        noise = [] if "--noise" in arguments else ["--noise", "0"]
        return [WEFT, "pauses", "--json", str(self.folder / "report.json"), *noise, *arguments]

    def pauses(self, *arguments: str, status: int = 0, **variables: str) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run(self.command(*arguments), capture_output=True, text=True, cwd=self.folder,
                              env=os.environ | variables)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        process = subprocess.Popen(self.command(*arguments), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def report(self) -> Any:
        return json.loads((self.folder / "report.json").read_bytes())

    def assert_between(self, low: float, value: float, high: float) -> None:
        self.assertTrue(low <= value <= high, f"{value} is not between {low} and {high}")

    def assert_agrees_with_log(self, run: Any, log: str) -> None:
        """The log is a second one, with other decorations, that the command has not seen."""
        logged = {"safepoint": [int(ns) for ns in re.findall(r"Total: (\d+) ns", log)],
                  "stall": [round(float(ms) * 1e6) for ms in re.findall(r"] \w+ Stall \(.*\) ([\d.]+)ms", log)]}
        self.assertGreater(len(logged["safepoint"]), 3)
        self.assertEqual(run["pauses_by_kind"]["stall"]["count"], len(logged["stall"]))
        # Weft times a stall once for its log and once for its recording.
        for kind in logged if run["vm"] == "HotSpot" else ["safepoint"]:
            values, figures = sorted(logged[kind]), run["pauses_by_kind"][kind]
            self.assertEqual((figures["count"], figures["max_ns"]), (len(values), max(values, default=0)))
            for name, per_mille in [("p50_ns", 500), ("p99_ns", 990), ("p999_ns", 999)] if values else []:
                exact = values[math.ceil(len(values) * per_mille / 1000) - 1]
                self.assert_between(exact, figures[name], exact * 1.001)
        titles = re.findall(r"(Pause [A-Z].*?)(?: \(Evacuation Failure.*?\))?(?: \d+M->\S+)? [\d.]+ms$", log, re.M)
        for title in titles:
            self.assertTrue(any(title in cause["cause"] for cause in run["causes"]), title)
        self.assertTrue(titles)


class Load(Case):
    def test_compares_collectors_and_logs_histograms(self) -> None:
        done = self.pauses(*SMALL_LOAD, "--duration", "1.2s", "--threads", "3", "--noise", "100ms", "--fail-over", "1h",
                           "--collector", ",".join(COLLECTORS).lower(), "--hdr-log", "log.hlog")
        report = self.report()
        self.assertEqual([run["collector"] for run in report["runs"]], COLLECTORS)
        self.assertEqual(report["noise"]["count"], 100)
        expected = {"noise": report["noise"]}
        for run in report["runs"]:
            self.assertEqual((run["delays"]["count"], run["measured_ns"], run["gap"]), (1200, 1.2e9, ""))
            self.assert_between(1, run["requests_per_second"], 1000)
            self.assert_between(1, run["collector_cpu_ns"], run["process_cpu_ns"])
            self.assert_between(8 << 20, run["peak_rss_bytes"], 512 << 20)
            self.assert_between(8 << 20, max(sample["used_bytes"] for sample in run["timeline"]["heap"]), 32 << 20)
            self.assertRegex("".join(sample["cells"] for sample in run["timeline"]["regions"]), "^[.ESOH]*E[.ESOH]*$")
            self.assertRegex(done.stdout, rf"{run['label']} +1200( +[\d.]+){{4}}\n")
            self.assertIn(f"{run['label']}: the worst pauses", done.stdout)
            series = {"delays": run["delays"], "pauses": run["pauses"], **run["pauses_by_kind"]}
            expected |= {f"weft-{run['collector'].lower()}.{name}": s for name, s in series.items() if s["count"]}

        lines = subprocess.check_output([f"{HOTSPOT}/bin/java", "-cp", f"{SUBJECTS}:{os.environ['HDR_HISTOGRAM']}",
                                         "ReadLog", self.folder / "log.hlog"], text=True)
        read = {tag: [int(word) for word in words] for tag, *words in map(str.split, lines.splitlines())}
        self.assertEqual(read.keys(), expected.keys())
        for tag, (count, *quantiles) in read.items():
            self.assertEqual(count, expected[tag]["count"])
            for value, name in zip(quantiles, ["p50_ns", "p99_ns", "max_ns"], strict=True):
                self.assert_between(expected[tag][name], value, expected[tag][name] * 1.001)

    def test_latency_counts_from_when_a_request_was_due(self) -> None:
        """Each request allocates 100 MB, which nothing does in the 0.1 ms before the next is due."""
        self.pauses("--live-set", "1m", "--allocation-rate", "1000g", "--request-rate", "10000", "--warm-up", "0",
                    "--duration", "100ms", "-J-Xint")
        run = self.report()["runs"][0]
        self.assertEqual(run["delays"]["count"], 1000)
        self.assertGreater(run["delays"]["p50_ns"], 1e9)
        self.assertLess(run["requests_per_second"], 1000)


class Program(Case):
    def test_planted_stall_is_measured_and_attributed(self) -> None:
        done = self.pauses("--fail-over", "45ms", "--tick", "1ms", *subject("stall", "slowpoke"), status=1)
        stall, call = map(int, done.stdout.split()[:2])
        run = self.report()["runs"][0]
        pause, = [p for p in run["worst"] if p["late"] and p["late"]["thread"] == "slowpoke"]
        print(f"stalled for {stall} ns, reported as {pause['ns']} ns, in a call of {call} ns")
        # The stall lies within the safepoint, and that within the call.
        self.assert_between(stall, pause["ns"], call)
        self.assert_between(stall, pause["late"]["ns"], pause["phases"][0]["ns"])
        self.assertEqual((pause["cause"], pause["phases"][0]["name"]), ("FindDeadlocks", "Reaching safepoint"))
        self.assertRegex(pause["late"]["frames"][0], rf"^Subject\.{SPINNING_METHOD}:\d+$")
        self.assertGreater(run["delays"]["max_ns"], 0.9 * stall)
        self.assertEqual([w["share"] for w in run["minimum_utilisation"] if w["window_ns"] <= 50e6], [0] * 6)
        self.assertRegex(done.stdout, rf'"slowpoke" was [\d.]+ ms late\n +at Subject\.{SPINNING_METHOD}')
        self.assertRegex(done.stderr, r"p99.9 of the safepoints is [\d.]+ ms, over the budget of 45 ms")

    def test_hiccup_meter_feels_what_no_vm_records(self) -> None:
        process = self.start("--against", HOTSPOT, *subject("wait"))
        assert process.stdin and process.stdout
        for _ in range(2):
            java = int(process.stdout.readline())
            os.kill(java, signal.SIGSTOP)
            while any(" T " not in stat.read_text() for stat in Path(f"/proc/{java}/task").glob("*/stat")):
                os.kill(java, signal.SIGSTOP)
                time.sleep(0.001)
            time.sleep(0.3)
            os.kill(java, signal.SIGCONT)
            print(file=process.stdin, flush=True)
        self.assertEqual(process.wait(), 0)
        self.assertEqual([run["delays"]["max_ns"] > 295e6 for run in self.report()["runs"]], [True, True])

    def test_counts_handshakes(self) -> None:
        self.pauses(*subject("sample", "50"))
        causes = self.report()["runs"][0]["causes"]
        # One that finds the thread inside the VM, in a safe region, does not hold it up.
        self.assert_between(40, max(c["count"] for c in causes if c["cause"].endswith("(handshake)")), 100)

    def test_agrees_with_wefts_log(self) -> None:
        for collector in COLLECTORS:
            self.pauses("--collector", collector, "-J-Xmx32m", f"-J-Xlog:gc*,safepoint:file={collector}.log",
                        *subject("churn", "6"))
            run, = self.report()["runs"]
            self.assert_agrees_with_log(run, (self.folder / f"{collector}.log").read_text())
            if collector == "Z":  # With the heap two thirds live, no collector keeps up with a loop that allocates.
                self.assertGreater(run["pauses_by_kind"]["assist"]["count"], 0)

    def test_leaves_arguments_and_environment_alone(self) -> None:
        words = ["echo", "[a,b]", "", "--", "--json", "litmus", "two words"]
        lines = self.pauses(*subject(*words), LD_PRELOAD="libm.so.6").stdout.splitlines()
        self.assertEqual(lines[:len(words)], words)
        self.assertEqual([line for line in lines if re.match("LD_PRELOAD|WEFT_HICCUP", line)], ["LD_PRELOAD=libm.so.6"])


class Failures(Case):
    def assert_reported(self, text: str, status: int) -> None:
        run, = self.report()["runs"]
        self.assertEqual(run["status"], status)
        self.assertRegex(text, r"ms in 1 x Pause Full \(System.gc\(\)\)")

    def test_status_of_the_program_outranks_the_budget(self) -> None:
        done = self.pauses("--fail-over", "1ns", *subject("fail"), status=7)
        self.assert_reported(done.stdout, 7)
        self.assertIn("the program ended with status 7", done.stderr)

    def test_vm_that_does_not_start(self) -> None:
        self.assertIn("the VM recorded nothing", self.pauses("--", "-XX:+NoSuchFlag", "Main", status=1).stderr)

    def test_load_that_does_not_fit(self) -> None:
        done = self.pauses("--live-set", "16383k", "--heap", "16m", status=1)
        self.assertIn("OutOfMemoryError", done.stderr)
        self.assertIn("ended before its measured time began", done.stderr)

    def test_budget_is_not_met_by_recording_nothing(self) -> None:
        self.pauses("--fail-over", "1h", "-J-XX:RecordPauses=elsewhere", *subject("echo"), status=2)

    def test_ctrl_c_on_a_terminal(self) -> None:
        pid, terminal = pty.fork()
        if pid == 0:
            os.execv(WEFT, self.command("--collector", "g1,serial", *subject("wait")))
        screen = b""
        while not re.search(rb"Weft G1: \d+ s, [1-9]\d* pauses", screen) or not re.search(rb"\d\r\n", screen):
            screen += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
        while b"ended with status" not in screen:
            screen += os.read(terminal, 4096)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 130)
        self.assert_reported(screen.decode(), 130)

    def test_second_signal_kills_a_program_that_stays(self) -> None:
        process = self.start(*subject("wait", "with a hook that hangs"))
        assert process.stdout
        process.stdout.readline()
        process.terminate()
        self.assertEqual(process.stdout.readline(), "hook\n")
        time.sleep(0.6)
        process.terminate()
        self.assert_reported(process.stdout.read(), 128 + signal.SIGKILL)
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)

    def test_bad_options_are_refused_before_anything_runs(self) -> None:
        for message, *arguments in [
            ("needs a time such as", "--fail-over", "5"),
            ("needs a time such as", "--fail-over", ""),
            ("at least 100us", "--tick", "0"),
            ("needs a size such as", "--live-set", "lots"),
            ("knows g1, z", "--collector", "g2"),
            ("names g1 twice", "--collector", "G1,g1"),
            ("there is no /nowhere/bin/java", "--against", "/nowhere"),
            ("runs Weft", "--against", os.environ["WEFT_HOME"]),
            ("cannot write no/page.html: No such file", "--html", "no/page.html"),
            ("must be larger than --live-set", "--heap", "1m"),
            ("--threads", "--threads", "0"),
            ("--duration is for the bundled load", "--duration", "1s", "--", "Main"),
            ("go after --", "Main"),
            ("no arguments for java after --", "--"),
        ]:
            done = self.pauses(*arguments, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")


class HotSpot(Case):
    def test_figures_agree_with_its_own_log(self) -> None:
        for collector in COLLECTORS:
            self.pauses("--against", HOTSPOT, "--collector", collector, "-J-Xmx64m",
                        f"-J-Xlog:gc*,safepoint:file={collector}.log::filecount=0", *subject("churn", "15"))
            _, run = self.report()["runs"]
            self.assertEqual(run["label"], f"HotSpot {collector}")
            self.assert_agrees_with_log(run, (self.folder / f"{collector}.log").read_text())
            self.assertEqual(run["pauses_by_kind"].keys(), {"safepoint", "stall"})
            self.assert_between(1, run["collector_cpu_ns"], run["process_cpu_ns"])


class Page(Case):
    def show(self) -> Any:
        page = self.folder / "page.html"
        probe = f"<script>{(HERE / 'probe.js').read_text()}</script><script "
        page.write_text(page.read_text().replace("<script ", probe, 1))
        dom = subprocess.run([HERE.parents[1] / "stress/pauses/headless-browser", "--window-size=1280,900",
                              "--dump-dom", page.as_uri()], capture_output=True, text=True)
        body = re.search(r"<body[^>]*>(%7B.*)</body>", dom.stdout)
        assert body, dom.stderr
        shown = json.loads(urllib.parse.unquote(body[1]))
        self.assertEqual(shown["errors"], [])
        return shown

    def test_draws_every_chart(self) -> None:
        self.pauses(*SMALL_LOAD, "--duration", "600ms", "--noise", "20ms", "--against", HOTSPOT, "--html", "page.html")
        shown, runs = self.show(), self.report()["runs"]
        self.assertEqual([row[0] for row in shown["summary"][2:]], ["Weft G1", "HotSpot G1", "Machine's noise"])
        for run, row in zip(runs, shown["summary"][2:]):
            self.assertAlmostEqual(float(row[4]) / (run["delays"]["max_ns"] / 1e6), 1, delta=0.02)
            self.assertEqual(int(row[5]), run["pauses"]["count"])
        charts = shown["charts"]
        self.assertEqual([chart["section"] for chart in charts], ["curves"] * 3 + ["timelines"] * 2 + ["regions"])
        weft, hotspot, safepoint, heap, eden = "#1f63c6", "#d9412f", "#24406b", "#d9e1ec", "#8fd19e"
        for chart, colours in zip(charts, [{weft, hotspot}] * 3 + [{safepoint}] * 2 + [{eden}]):
            self.assertLessEqual(colours, set(chart["colours"]), chart["section"])
        self.assertIn(heap, charts[3]["colours"])
        for chart, run in zip(charts[3:], runs):
            self.assertEqual(sum(chart["points"]), sum(len(run["timeline"][n]) for n in ["pauses", "delays", "heap"]))

    def test_names_stay_text(self) -> None:
        thread = "</script><img src=x onerror=document.title=1><!--<script>{{report}}\"'&lt;\x1b[2J\u2028\t\n"
        # A class file's method may have any name without . ; [ / < or >.
        method = "\"'&amp\x1b]0 onmouseover=alert(1) ${1}`".ljust(len(SPINNING_METHOD), "x")
        (self.folder / "Subject.class").write_bytes(
            Path(SUBJECTS, "Subject.class").read_bytes().replace(SPINNING_METHOD.encode(), method.encode()))
        done = self.pauses("--html", "page.html", *subject("stall", thread, classes="."))
        self.assertNotIn("\x1b", done.stdout)
        self.assertIn(r"&lt;\x1b[2J", done.stdout)
        shown = self.show()
        self.assertEqual(shown["title"], "weft pauses")
        self.assertNotIn("img", shown["tags"])
        self.assertIn(thread[:-2] + r"\t\n, after", shown["text"])
        self.assertIn(f"Subject.{method}:", shown["text"])


if __name__ == "__main__":
    unittest.main()
