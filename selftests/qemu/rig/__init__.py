# SPDX-License-Identifier: MIT
"""Emulated machines for running pmcdirect's kernel code."""


class RigError(Exception):
    """A failure whose message is all that the user needs to see."""
