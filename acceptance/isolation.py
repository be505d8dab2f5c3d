"""Linux namespaces: loopback as the only network, and no process that outlives its scenario."""

import contextlib
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

UNSHARE = [
    *("unshare", "--user", "--map-root-user", "--net"),
    *("--pid", "--fork", "--kill-child", "--mount-proc"),
]

_OFFLINE = "LWC_RESTARTED_OFFLINE"
_SIOCSIFFLAGS = 0x8914
_IFF_UP = 0x1


def restart_offline() -> None:
    """Starts this program again without a network, unless that has been done."""
    if _OFFLINE not in os.environ:
        unshare = ["unshare", "--user", "--map-root-user", "--net"]
        os.execvpe(unshare[0], [*unshare, *sys.orig_argv], {**os.environ, _OFFLINE: "1"})


def start_loopback() -> None:
    """Brings up the new namespace's loopback, and refuses to go on outside such a namespace."""
    with open("/proc/net/route", encoding="ascii") as table:
        if len(table.readlines()) > 1:
            raise RuntimeError("this process has a network beyond loopback")
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def use_own_system_folders(folder: Path) -> None:
    """Puts folders below this one in the place of `/etc`, `/var` and `/usr/local/bin`.

    Only this scenario's mount namespace sees that. Outside one, it fails before any mount.
    """
    # `UNSHARE` makes the worker the first process of its namespaces, and maps one user alone.
    if os.getpid() != 1 or Path("/proc/self/uid_map").read_text().split()[2] != "1":
        raise RuntimeError("this process is not in namespaces of its own")
    for name in ("etc/ssl/certs", "var/lib", "usr/local/bin"):
        (folder / name).mkdir(parents=True)
    needed = ("passwd", "group", "hosts", "nsswitch.conf", "ld.so.cache")
    for name in (*needed, "ssl/certs/ca-certificates.crt"):
        if Path("/etc", name).exists():
            shutil.copy(Path("/etc", name), folder / "etc" / name)
    for name in ("etc", "var", "usr/local/bin"):
        subprocess.run(["mount", "-n", "--bind", folder / name, f"/{name}"], check=True)
        if not (folder / name).samefile(f"/{name}"):
            raise RuntimeError(f"/{name} is still the machine's own")


@contextlib.contextmanager
def read_only_etc(folder: Path) -> Iterator[None]:
    """A host runs as root here, and must still be as unable to change `/etc` as a user's is."""
    if not (folder / "etc").samefile("/etc"):
        raise RuntimeError("/etc is the machine's own")
    subprocess.run(["mount", "-n", "-o", "remount,bind,ro", "/etc"], check=True)
    try:
        yield
    finally:
        subprocess.run(["mount", "-n", "-o", "remount,bind,rw", "/etc"], check=True)
