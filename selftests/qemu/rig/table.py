# SPDX-License-Identifier: MIT
"""The architectures, kernels and guests that the rig knows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Arch:
    debian: str
    kernel: str
    triple: str
    flavour: str
    qemu: str
    qemu_package: str


@dataclass(frozen=True)
class Series:
    name: str
    suite: str
    compiler: str
    flavour_prefix: str = ""


@dataclass(frozen=True)
class Guest:
    name: str
    arch: Arch
    machine: str
    cpu: str
    console: str


ARM64 = Arch("arm64", "arm64", "aarch64-linux-gnu", "arm64",
             "qemu-system-aarch64", "qemu-system-arm")

SERIES = {series.name: series for series in (
    Series("6.1", "bookworm", "gcc-12"),
    Series("6.1-rt", "bookworm", "gcc-12", "rt-"),
    Series("6.12", "trixie", "gcc-14"),
    Series("7.3", "trixie-backports", "gcc-14"),
)}
DEFAULT_SERIES = "6.1"

GUESTS = {guest.name: guest for guest in (
    Guest("arm64", ARM64, "virt", "cortex-a72", "ttyAMA0"),
    # PMUv3p5 has 64-bit event counters, and here the kernel runs at EL2.
    Guest("arm64-max", ARM64, "virt,virtualization=on", "max,pauth-impdef=on",
          "ttyAMA0"),
)}
