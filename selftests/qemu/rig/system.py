# SPDX-License-Identifier: MIT
"""A whole Debian system on a disk, with systemd, udev and DKMS."""

import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from . import RigError
from .debian import KEYRING, Archive, mirror
from .host import ROOT, cached, call, install, say
from .machine import Machine, check_log

SUITE = "bookworm"
# That flavour has few modules, and so depmod and the initramfs are quick.
KERNEL = ("linux-image-cloud-amd64", "linux-headers-cloud-amd64")
PACKAGES = ("systemd-sysv", "udev", "dkms", "gcc", "libc6-dev", "make", "git",
            "pkgconf", "sudo", "login", "openssl", "libcairo2", "libjansson4",
            "libdw1", *KERNEL)

FILES = {
    "etc/systemd/system/rig.service": """
[Unit]
After=systemd-modules-load.service systemd-udev-settle.service
Wants=systemd-udev-settle.service
[Service]
ExecStart=/bin/bash -c 'stty raw -echo; echo; echo @end 0.; cat | bash'
StandardInput=tty
TTYPath=/dev/ttyS0
User=root
""",
    "etc/apt/apt.conf.d/rig":
    'DPkg::Path "/usr/local/bin:/usr/sbin:/usr/bin";\n',
    "etc/fstab": "/dev/sda / ext4 defaults 0 0\n",
    "etc/hostname": "localhost\n",
    "etc/hosts": "127.0.0.1 localhost\n",
    "etc/initramfs-tools/conf.d/rig": "MODULES=list\nCOMPRESSLEVEL=1\n",
    "etc/initramfs-tools/modules": "ata_piix\nsd_mod\next4\n",
    "etc/sudoers.d/rig": "user ALL=(ALL) NOPASSWD: ALL\n",
}
SETUP = """
useradd --create-home user
systemctl add-wants multi-user.target rig.service
systemctl mask serial-getty@.service getty.target timers.target
ln -s /gifts/understudy.sh /usr/local/bin/gcc-12
ln -s /gifts/understudy.sh /usr/local/bin/x86_64-linux-gnu-gcc-12
"""
# With that compiler, understudy.sh takes part.
MAKE = "make -j2 CC=gcc-12 CFLAGS=-O0"
REHEARSAL = f"""
cd /home/user/source
{MAKE} install DESTDIR=/tmp/stage
cd /tmp/stage/usr/src
module=$(echo pmcdirect-* | tr - /)
dkms add --sourcetree "$PWD" "$module"
dkms build --sourcetree "$PWD" "$module" -k "$1"
"""


def minor_version(release: str) -> int:
    return int(release.split(".")[1])


def make_disk(root: Path) -> None:
    install("mmdebstrap", "fakeroot", "e2fsprogs")
    for name, text in FILES.items():
        (root / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "files" / name).write_text(text)

    newer = Archive(f"{SUITE}-backports", "amd64")
    newer.download(root / "files/newer-kernel", *(
        name for name in newer.closure(*KERNEL)
        if re.match(r"linux-(image|headers|kbuild|base)|pahole|"
                    r"lib(bpf|dw|elf)", name)))

    call("mmdebstrap", "--variant=apt", "--architectures=amd64",
         f"--keyring={KEYRING}", f"--include={','.join(PACKAGES)}",
         "--dpkgopt=force-confold", "--dpkgopt=force-unsafe-io",
         f"--setup-hook=sync-in {shlex.quote(str(root / 'files'))} /",
         f'--customize-hook=chroot "$1" sh -ec {shlex.quote(SETUP)}',
         SUITE, root / "system.tar", mirror())
    call("fakeroot", "sh", "-ec", "mkdir tree; tar -xf system.tar -C tree; "
         "/sbin/mke2fs -qt ext4 -d tree disk 4G; rm -r system.tar files; "
         "for deb in tree/newer-kernel/*; do dpkg-deb --fsys-tarfile $deb | "
         "tar -xC tree --keep-directory-symlink; done", cwd=root)


class System:
    """A copy of the disk. The files of `gifts` appear there in /gifts."""

    def __init__(self, scratch: Path, gifts: Path) -> None:
        self.machine = Machine("x86-intel", "6.1", timeout=3600,
                               megabytes=2048)
        self.scratch = scratch
        self.qemu: subprocess.Popen[bytes] | None = None
        self.gifts = gifts
        shutil.copy(ROOT / "selftests/qemu/understudy.sh", gifts)
        self.cache = cached("debian-system", (SUITE, PACKAGES, FILES, SETUP),
                            make_disk)
        call("cp", "--sparse=always", self.cache / "disk", scratch)

    def rehearse(self, source: Path, newer_kernel: bool = False) -> None:
        """See understudy.sh."""
        install("bubblewrap")
        tree = self.cache / "tree"
        releases = sorted((path.name for path in tree.glob("lib/modules/*")),
                          key=minor_version)
        call("bwrap", "--unshare-user", "--uid", "0", "--gid", "0",
             "--bind", tree, "/", "--dev", "/dev", "--proc", "/proc",
             "--tmpfs", "/tmp", "--tmpfs", "/var/lib/dkms",
             "--bind", self.gifts, "/gifts", "--tmpfs", "/home",
             "--bind", source, "/home/user/source",
             "--setenv", "PATH", "/usr/local/bin:/usr/bin:/usr/sbin",
             "--setenv", "REHEARSAL", "1",
             "sh", "-ec", REHEARSAL, "sh", releases[newer_kernel])

    def read_disk(self, request: str) -> str:
        return call("/sbin/debugfs", "-R", request, "disk", cwd=self.scratch)

    def deliver_gifts(self) -> None:
        """Not on a second disk, which would race with the first for sda."""
        call("tar", "-cf", "gifts.tar", "-C", self.gifts, ".",
             cwd=self.scratch)
        call("/sbin/debugfs", "-wR", "write gifts.tar gifts.tar", "disk",
             cwd=self.scratch)

    @contextmanager
    def booted(self, kernel_options: str = "") -> Iterator[None]:
        """Starts the newest kernel on the disk, as a boot loader would."""
        release = max(re.findall(r"vmlinuz-(\S+)", self.read_disk("ls /boot")),
                      key=minor_version)
        for name in "vmlinuz", "initrd.img":
            self.read_disk(f"dump /boot/{name}-{release} {name}")
        # QEMU translates a program again for each address that it is given.
        command = self.machine.qemu_command(
            self.scratch / "vmlinuz", self.scratch / "initrd.img",
            "root=/dev/sda rw quiet loglevel=5 fsck.mode=skip mitigations=off "
            f"norandmaps {kernel_options}")
        command += ["-drive", "file=disk,format=raw,cache=unsafe"]
        first_boot = not self.qemu
        if first_boot:
            self.deliver_gifts()

        with subprocess.Popen(command, cwd=self.scratch, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as self.qemu:
            deadline = threading.Timer(self.machine.timeout, self.qemu.kill)
            deadline.start()
            try:
                self.listen()
                if first_boot:
                    self.run("mkdir -p /gifts; tar -xf /gifts.tar -C /gifts")
                yield
                check_log(self.run("dmesg -l warn,err,crit,alert,emerg")
                          .encode().splitlines())
                self.run("sync; echo u >/proc/sysrq-trigger; sleep 3")
            finally:
                deadline.cancel()
                self.qemu.kill()

    def listen(self) -> tuple[int, str]:
        assert self.qemu and self.qemu.stdout
        output = b""
        for line in self.qemu.stdout:
            if end := re.fullmatch(rb"@end (\d+)\.\r?\n", line):
                return int(end[1]), output[:-1].decode(errors="replace")
            output += line
        raise RigError("the system stopped, or ran out of time:\n" +
                       output[-4000:].decode(errors="replace"))

    def attempt(self, command: str, user: str = "root") -> tuple[int, str]:
        """Runs it after a fresh login, and returns its status and output."""
        assert self.qemu and self.qemu.stdin
        say(f"in the Debian system: {' '.join(command.split())[:50]}")
        words = shlex.join(["runuser", "-l", user, "-s", "/bin/bash", "-c",
                            f"set -e; {command}"])
        self.qemu.stdin.write(f"{words} </dev/null 2>&1; "
                              "printf '\\n@end %d.\\n' $?\n".encode())
        self.qemu.stdin.flush()
        return self.listen()

    def run(self, command: str, user: str = "root") -> str:
        status, output = self.attempt(command, user)
        if status:
            raise RigError(f"'{command}' ended with status {status}:\n"
                           f"{output[-4000:]}")
        return output
