# SPDX-License-Identifier: MIT
"""Takes recipes out of the manual, so that tests follow what users read."""

import re

from .host import ROOT


def recipe(page: str, word: str) -> str:
    """The first block of code that has this word."""
    blocks: list[str] = re.findall(r"^```\w+\n(.*?)^```$",
                                   (ROOT / page).read_text(), re.M | re.S)
    return next(block for block in blocks if word in block)
