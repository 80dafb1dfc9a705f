# SPDX-License-Identifier: MIT
"""All guests by name, and a line about each."""

from . import arm, riscv, x86

GUESTS = {guest.name: guest
          for guest in (*arm.GUESTS, *riscv.GUESTS, *x86.GUESTS)}
ABOUT = arm.ABOUT | riscv.ABOUT | x86.ABOUT
