# SPDX-License-Identifier: MIT
"""Metrics and verdicts, as the library works them out."""

import ctypes
import math
import random
import struct
import unittest

from rig import build
from rig.native import HOST

TOO_FEW, NO_DIFFERENCE, LESS, MORE = range(4)


def doubles(values):
    return (ctypes.c_double * len(values))(*values)


class Figures(unittest.TestCase):
    def setUp(self):
        self.library = ctypes.CDLL(
            str(build.programs(HOST, "lib") / "libpmcdirect.so.1"))
        self.library.pmcd_error.restype = ctypes.c_char_p
        self.library.pmcd_metrics_value.restype = ctypes.c_double
        self.library.pmcd_metrics_get.restype = ctypes.POINTER(ctypes.c_char_p)

    def metrics(self, counts, wanted=None):
        found = ctypes.c_void_p()
        if self.library.pmcd_metrics_find(
                ctypes.byref(found), (ctypes.c_char_p * len(counts))(
                    *map(str.encode, counts)), len(counts),
                wanted and wanted.encode()):
            return self.library.pmcd_error().decode()
        values = {}
        while metric := self.library.pmcd_metrics_get(found, len(values)):
            values[metric[0].decode()] = self.library.pmcd_metrics_value(
                found, len(values), doubles(counts.values()))
        return values

    def test_a_metric_takes_events_of_the_same_modes_by_any_name(self):
        self.assertEqual(
            {"instructions_per_cycle": 2, "ghz": 2.5,
             "instructions_per_cycle@instructions:k": 0.25},
            self.metrics({"INST_RETIRED": 10, "cpu-cycles:u": 5, "branches": 1,
                          "instructions:k": 5, "cycles:k": 20,
                          "cycles:uk": 25, "branch-misses:uk": 1,
                          "task-clock": 10}))

    def test_perfs_names_for_metrics_work(self):
        self.assertEqual(
            {"instructions_per_cycle": 4, "cycles_per_instruction": 0.25},
            self.metrics({"instructions": 8, "cycles": 2}, "ipc, CPI"))

    def test_a_formula_may_take_the_lesser_or_the_greater(self):
        self.assertEqual(
            {"a": 0, "b": 3},
            self.metrics({"cycles": 2},
                         "a=max(1 - cycles, 0),b=1 + MIN (cycles, 2*cycles)"))

    def test_formulas_have_precedence_and_no_value_after_a_zero(self):
        values = self.metrics(
            {"cycles": 12, "cycles:k": 3, "r1c2": 0},
            " A = cycles:u - 2 * (1 + .5) - cycles:k / 3 ,"
            "b=cycles / {cpu/config=0x1c2,name=x/} + 1,\r\n")
        self.assertEqual(8, values["A"])
        self.assertTrue(math.isnan(values["b"]))

    def test_a_bad_formula_is_explained(self):
        for wanted, words in (
                ("brnach", "no metric or group"), ("x=1+1", "an event"),
                ("x=cycles +", "at its end"), ("x=(cycles", "or ')'"),
                ("x=cycles 2", "an operator"), ("x=cylces", "did you mean"),
                ("x=" + "(" * 2000, "at most"), ("x" * 9999, "over 2047")):
            self.assertIn(words, self.metrics({"cycles": 1}, wanted))

    def verdict(self, first, second, flags):
        answer = (ctypes.c_uint32 * 6)()
        self.assertEqual(0, self.library.pmcd_compare(
            answer, doubles(first), ctypes.c_size_t(len(first)),
            doubles(second), ctypes.c_size_t(len(second)), flags))
        return answer[4]

    def verdicts(self, count, shift, flags):
        generator, found = random.Random(1), [0] * 4
        for _ in range(400):
            first, second = ([generator.expovariate(1) + offset
                              for _ in range(count)] for offset in (0, shift))
            found[self.verdict(first, second, flags)] += 1
        return found

    def test_an_interval_is_wrong_about_once_in_twenty(self):
        for flags, fewest in (0, 4), (1, 6):
            self.assertEqual(400, self.verdicts(fewest - 1, 0, flags)[TOO_FEW])
            for count in fewest, 15, 200:
                self.assertIn(self.verdicts(count, 0, flags)[NO_DIFFERENCE],
                              range(368, 399))
            self.assertLess(380, self.verdicts(200, 0.6, flags)[MORE])
            self.assertLess(380, self.verdicts(200, -0.6, flags)[LESS])

    def test_a_sample_that_is_left_out_keeps_its_place_in_time(self):
        drift = list(range(200))
        late = [math.nan] * 35 + drift[35:]
        self.assertEqual(NO_DIFFERENCE, self.verdict(drift, late, 1))
        self.assertEqual(MORE, self.verdict(drift, [x + 5 for x in late], 1))
        for flags in 0, 1:
            self.assertEqual(TOO_FEW, self.verdict(
                drift, [math.nan] * 195 + drift[:5], flags))
            self.assertEqual(TOO_FEW, self.verdict(drift, [math.nan], flags))

    def test_rounding_makes_no_difference_between_equal_fractions(self):
        for value in 0.1, 1 / 3, 37.7:
            self.assertEqual(NO_DIFFERENCE,
                             self.verdict([value] * 1000, [value] * 300, 1))

    def test_a_rare_slow_sample_is_found_beside_rare_interrupts(self):
        generator = random.Random(1)

        def samples(period):
            return [generator.gauss(100, 5) + 100 * (n % period == 1) +
                    5000 * (generator.random() < 0.002) for n in range(1001)]

        for period, verdict in (50, MORE), (1, NO_DIFFERENCE):
            self.assertLess(190, [self.verdict(samples(1), samples(period), 1)
                                  for _ in range(200)].count(verdict))

    def test_an_interval_has_three_digits_and_equal_ends_only_once(self):
        text = ctypes.create_string_buffer(64)
        for low, high, words in ((0.01234, 5, b"+0.0123% to +5.00%"),
                                 (13.11, 13.14, b"+13.1%")):
            self.library.pmcd_describe_difference(
                text, ctypes.c_size_t(64),
                struct.pack("ddII", low, high, MORE, 0), ctypes.c_double(100))
            self.assertEqual(words, text.value)
