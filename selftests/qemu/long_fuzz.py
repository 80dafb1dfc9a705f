# SPDX-License-Identifier: MIT
"""The parsers and the wrap arithmetic, for longer."""

import unittest

from rig import fuzzer


class Fuzz(unittest.TestCase):
    def test_for_two_minutes(self):
        self.assertLess(100000, fuzzer.fuzz("-max_total_time=120"))
