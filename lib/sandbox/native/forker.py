"""Keeps Python warm in bubblewrap, and forks a sandbox for each byte on standard input. See forker.ts.

This process never reads a program. Each fork gets its own namespaces of every kind and its own /tmp, and gives up all
capabilities before its program is loaded, so it has the walls that a new bubblewrap would give it.
"""
import ctypes
import fcntl
import gc
import importlib
import json
import os
import resource
import signal
import socket
import struct
from typing import Any, Callable, Dict, List, NoReturn, Optional

NEWNS, NEWCGROUP, NEWUTS, NEWIPC = 0x20000, 0x2000000, 0x4000000, 0x8000000
NEWUSER, NEWPID, NEWNET = 0x10000000, 0x20000000, 0x40000000
RDONLY, NOSUID, NODEV, NOEXEC, REMOUNT, BIND, REC, PRIVATE = 1, 2, 4, 8, 32, 4096, 16384, 1 << 18
PR_SET_PDEATHSIG, PR_CAPBSET_DROP, CAPABILITY_VERSION_3 = 1, 24, 0x20080522
SIOCSIFFLAGS, LOOPBACK_UP = 0x8914, 0x49
SCRATCH = ("/tmp", "/dev/shm")
# Root may write to these without any capability.
PROC_COVERS = ("/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus")

libc = ctypes.CDLL(None, use_errno=True)
libc.mount.argtypes = [ctypes.c_char_p] * 3 + [ctypes.c_ulong, ctypes.c_char_p]
libc.prctl.argtypes = [ctypes.c_int] + [ctypes.c_ulong] * 4
FOLDER = os.getcwd()


def check(result: int, what: str) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")


def mount(source: str, target: str, kind: Optional[str], flags: int, options: str = "") -> None:
    check(libc.mount(os.fsencode(source), os.fsencode(target), kind and kind.encode(), flags, options.encode()), target)


def write(path: str, data: bytes) -> None:
    with open(path, "wb", buffering=0) as file:
        file.write(data)


def make_mounts(shown: List[str], size: int, files: Dict[str, str]) -> None:
    mount("none", "/", None, REC | PRIVATE)
    mount("proc", "/proc", "proc", NOSUID | NODEV | NOEXEC)
    for path in filter(os.path.exists, PROC_COVERS):
        mount(path, path, None, BIND)
        mount(path, path, None, BIND | REMOUNT | RDONLY | NOSUID | NODEV | NOEXEC)
    mount("devpts", "/dev/pts", "devpts", NOSUID | NOEXEC, "newinstance,ptmxmode=0666,mode=620")
    # What the task shows from under /tmp is mounted again on the new one, and stays read-only.
    kept = [(path, os.open(path, os.O_PATH), os.path.isdir(path)) for path in shown if is_scratch(path)]
    for path in SCRATCH:
        mount("tmpfs", path, "tmpfs", NOSUID | NODEV, f"mode=0755,size={size}")
    for path, descriptor, is_folder in kept:
        os.makedirs(path if is_folder else os.path.dirname(path), exist_ok=True)
        if not os.path.exists(path):
            write(path, b"")
        mount(f"/proc/self/fd/{descriptor}", path, None, BIND | REC)
        os.close(descriptor)
    # The program's folder covers the one with the socket.
    os.makedirs(FOLDER, exist_ok=True)
    mount("tmpfs", FOLDER, "tmpfs", NOSUID | NODEV, "mode=0700")
    os.chdir(FOLDER)
    for path, text in files.items():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        write(path, text.encode(errors="replace"))
    mount("tmpfs", FOLDER, None, BIND | REMOUNT | RDONLY | NOSUID | NODEV)


def is_scratch(path: str) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in SCRATCH)


def give_up_rights(tasks: Optional[int]) -> None:
    """A user namespace of its own owns none of the others, so nothing that is done in it can change them."""
    uid, gid = os.getuid(), os.getgid()
    check(libc.unshare(NEWUSER), "unshare")
    write("/proc/self/setgroups", b"deny")
    write("/proc/self/uid_map", b"%d %d 1" % (uid, uid))
    write("/proc/self/gid_map", b"%d %d 1" % (gid, gid))
    for capability in range(CAPABILITIES):
        check(libc.prctl(PR_CAPBSET_DROP, capability, 0, 0, 0), "prctl")
    check(libc.capset(struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24)), "capset")
    if tasks:
        resource.setrlimit(resource.RLIMIT_NPROC, (tasks, tasks))
    check(libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0), "prctl")


def wait_for(child: int) -> int:
    """Its status as a shell reports it. Orphans are reaped meanwhile."""
    while True:
        pid, status = os.wait()
        if pid == child:
            return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def supervise(control: int, channel: int, printed: int, settings: dict, serve: Callable[..., Any]) -> NoReturn:
    """Three processes, as with bubblewrap: one outside that reports, the namespace's process 1, and the program."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.write(control, b"%d\n" % os.getpid())
    check(libc.unshare(NEWNS | NEWCGROUP | NEWUTS | NEWIPC | NEWPID | NEWNET), "unshare")
    first = os.fork()
    if first:
        os.close(channel)
        os.write(control, b"%d\n" % wait_for(first))
        os._exit(0)

    os.setsid()
    with open(control, "rb", closefd=False) as lines:
        job = json.loads(lines.readline())
    make_mounts(settings["shown"], settings["size"], job["files"])
    with socket.socket() as probe:
        fcntl.ioctl(probe, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", LOOPBACK_UP))
    give_up_rights(settings["tasks"])
    os.write(control, b"ready\n")
    channel = fcntl.fcntl(channel, fcntl.F_DUPFD, 10)
    for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (printed, 1), (printed, 2), (channel, 3), (channel, 4)):
        os.dup2(source, target)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 4:
            os.closerange(descriptor, descriptor + 1)
    program = os.fork()
    if program:
        os.closerange(3, 5)
        os._exit(wait_for(program))
    importlib.invalidate_caches()
    serve(job["role"], job["entry"])
    os._exit(0)


def connect() -> int:
    with socket.socket(socket.AF_UNIX) as line:
        line.connect("socket")
        return line.detach()


def keep_warm(settings: dict, serve: Callable[..., Any]) -> None:
    for name in settings["modules"]:
        try:
            importlib.import_module(name)
        except ImportError:
            pass  # The program's own import will say so.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # A collection in a fork would otherwise write to, and so copy, every page.
    gc.freeze()
    while os.read(0, 1):
        lines = [connect() for _ in range(3)]
        if os.fork() == 0:
            try:
                supervise(*lines, settings, serve)
            finally:
                os._exit(1)
        for line in lines:
            os.close(line)


with open("/proc/sys/kernel/cap_last_cap") as last:
    CAPABILITIES = int(last.read()) + 1
