"""Confining a worker on Linux: Landlock or a jail for files, and seccomp for everything else."""

import errno
import os
import platform
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pgmgrade.sandbox import jail
from pgmlearn.locations import PACKAGE

# What Python and NumPy need in order to compute. There are no sockets, no new processes or
# programs, no signals to others, and no changes of limits, owners or modes.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 close lseek dup dup2 dup3 pipe pipe2 poll ppoll select
    pselect6 stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate fsync fdatasync umask mmap munmap mremap mprotect madvise brk futex
    set_robust_list rseq rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    alarm setitimer getitimer getpid gettid getppid getuid geteuid getgid getegid getrlimit
    getrusage getrandom uname sysinfo clock_gettime clock_getres clock_nanosleep nanosleep
    gettimeofday time times sched_yield sched_getaffinity exit exit_group
"""
_CLONE_THREAD = 0x10000
_FIOCLEX = 0x5451
_ELSEWHERE = (
    "Grade on Linux 5.13 or later, on Windows in WSL2, or as root in a container, such as the one "
    "that pgmlearn's Containerfile builds."
)


class LandlockRules:
    """Landlock's, prepared once in the fork server for each worker to enter."""

    def __init__(self, readable: Sequence[Path], listed: Sequence[Path]) -> None:
        from py_landlock import AccessFs, Landlock

        self._files = Landlock(strict=False)
        for path in filter(Path.exists, readable):
            also = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
            self._files.add_path_rule(path, access=AccessFs.READ_FILE | also)
        self._files.add_path_rule(*listed, PACKAGE, access=AccessFs.READ_DIR)
        self._files.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)

    def enter(self, scratch: Path) -> None:
        self._files.allow_read_write(scratch).apply()


def call_filter() -> Any:
    import fcntl

    import pyseccomp as seccomp

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: tuple[int, ...]) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every processor has it
            calls.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*c) for c in conditions))

    for name in SYSTEM_CALLS.split():
        allow(name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in ("GETFD", "SETFD", "GETFL", "SETFL", "DUPFD", "DUPFD_CLOEXEC"):
        allow("fcntl", (1, seccomp.EQ, getattr(fcntl, f"F_{command}")))
    allow("ioctl", (1, seccomp.EQ, _FIOCLEX))
    allow("prlimit64", (2, seccomp.EQ, 0))
    allow("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # the C library then falls back on clone
    return calls


def landlock_version() -> int:
    """0 where the kernel has none, or a container keeps it from us."""
    from py_landlock import LandlockError, get_abi_version

    try:
        return get_abi_version()
    except (LandlockError, OSError):
        return 0


def diagnose() -> list[tuple[str, bool, str]]:
    """What confinement needs from this machine: (what, whether it is there, what to do if not)."""
    if sys.platform != "linux":
        return [(f"Linux (this is {platform.system()})", False, _ELSEWHERE)]
    if version := landlock_version():
        files = (f"Landlock, version {version}", True, "")
    elif os.geteuid():
        files = ("Landlock, or the rights of root", False, _ELSEWHERE)
    elif lacking := jail.lacking():
        advice = f"Start the container with {' '.join(f'--cap-add {name}' for name in lacking)}."
        files = (f"Landlock, or root's capabilities {', '.join(lacking)}", False, advice)
    else:
        files = ("Root's rights, for a jail in place of Landlock", True, "")
    try:
        call_filter()
        calls = ("seccomp", True, "")
    except (RuntimeError, OSError):
        calls = ("seccomp", False, "Install libseccomp: `apt install libseccomp2` on Debian.")
    return [("Linux", True, ""), files, calls]


def available() -> bool:
    return all(present for _, present, _ in diagnose())
