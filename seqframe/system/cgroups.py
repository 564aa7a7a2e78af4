"""The limits that Linux's control groups, of version 1 or 2, put on this process.

Containers differ in which files they show, so one that is missing or odd sets no limit.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from math import ceil
from pathlib import Path, PurePosixPath

_ROOT = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")
_UNLIMITED = 1 << 60  # Version 1 spells "no limit" as a huge number of bytes.


@cache
def memory_limits() -> list[tuple[int, Path]]:
    """The bytes that each limited group around this process may use, with the group's folder."""
    limits = []
    for group in _groups("memory"):
        for limit in _numbers(group / "memory.max") or _numbers(group / "memory.limit_in_bytes"):
            if limit < _UNLIMITED:
                limits.append((limit, group))
    return limits


def memory_used(group: Path) -> int | None:
    """A group's bytes without its file caches, which give way. None if the group does not say."""
    rows = [line.split() for line in _text(group / "memory.stat").splitlines()]
    used = {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdecimal()}
    for private, shared in (("anon", "shmem"), ("total_rss", "total_shmem"), ("rss", "shmem")):
        if private in used:
            return used[private] + used.get(shared, 0)
    return None


@cache
def cores() -> int | None:
    """How many cores the tightest CPU quota keeps busy, if there is a quota."""
    quotas = []
    for group in _groups("cpu"):
        numbers = _numbers(group / "cpu.max")
        if not numbers:
            numbers = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        if len(numbers) == 2 and all(numbers):
            quota, period = numbers
            quotas.append(ceil(quota / period))
    return min(quotas, default=None)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of the groups above it."""
    for line in _text(_MEMBERSHIPS).splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers:
            mounts = {_ROOT}
        elif controller in controllers.split(","):
            mounts = {_ROOT / controller, _ROOT / controllers}
        else:
            continue
        own = PurePosixPath(path.lstrip("/"))
        for mount in mounts:
            yield from (mount / group for group in (own, *own.parents))


def _numbers(path: Path) -> list[int]:
    """A file's whole numbers. "max" and -1, which mean no limit, are not among them."""
    return [int(word) for word in _text(path).split() if word.isdecimal()]


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="surrogateescape")
    except OSError:
        return ""
