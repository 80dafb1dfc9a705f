# SPDX-License-Identifier: MIT
"""The checks of test_machine.py on a new kernel, and with AMD's drivers."""

import unittest

import test_machine
from test_machine import WRITES, Checks


class NewIntel(test_machine.Intel):
    series = "7.3"


class Amd(Checks, unittest.TestCase):
    """Its controllers have no named events, and each is in one socket."""

    guest = "x86-amd-sockets"
    series = "7.3"
    boxes = "amd_umc"
    reads = "amd_umc/event=0xa,rdwrmask=1/"
    unit = ""
    scale = 1
    raw_writes = "amd_umc/config=0x20a/"
    one_box = "amd_umc_4/event=0xa,rdwrmask=2/", WRITES[1][1]
    more_watts = {}
    listed = ()
