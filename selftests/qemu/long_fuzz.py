# SPDX-License-Identifier: MIT
"""The parsers and the wrap arithmetic, for longer."""

import unittest

from rig import fuzzer


class Fuzz(unittest.TestCase):
    def test_with_many_inputs(self):
        self.assertEqual(150000, fuzzer.fuzz("-runs=150000"))
