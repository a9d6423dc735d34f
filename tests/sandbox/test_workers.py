"""What workers and their jail leave behind, and what they need of a machine."""

import os
import sys

import pytest

from pgmgrade.chapter.content import Chapter
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.sandbox import confine, jail, launch

as_root = pytest.mark.skipif(sys.platform != "linux" or bool(jail.lacking()), reason="needs root")


@pytest.mark.parametrize("fork", [False, True] if sys.platform == "linux" else [False])
def test_workers_leave_nothing_behind(fork, tmp_path, monkeypatch):
    chapter = Chapter.bundled("02")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(
        "pgmgrade.judge.scoring.Launcher", lambda *given: launch.Launcher(*given, fork)
    )
    litter = "import os\ndef mle_cpd(counts):\n    while True: os.mkdir('d'); os.chdir('d')"
    with Judge(chapter, JudgeOptions(confined=False, seconds=2)) as judge:
        results = judge.grade(chapter.released(chapter.solutions | {"mle_cpd": litter}))
    assert [name for name, result in results.items() if result.fraction < 1] == ["mle_cpd"]
    assert list(tmp_path.iterdir()) == []


@as_root
def test_a_jail_shares_only_files_that_are_read_only_and_changes_no_permissions(tmp_path):
    library, root = tmp_path / "library", tmp_path / "jail"
    (workers := root / "workers").mkdir(parents=True)
    library.mkdir(mode=0o700)
    modes = {"usual": 0o644, "private": 0o600, "writable": 0o666}
    for name, mode in modes.items():
        (library / name).write_text(name)
        (library / name).chmod(mode)
    umask = os.umask(0o077)
    try:
        jail.Jail(root, [library], workers)
    finally:
        os.umask(umask)
    inside = root / library.relative_to("/")
    assert [name for name in modes if (inside / name).samefile(library / name)] == ["usual"]
    assert {(file.stat().st_mode & 0o777, file.read_text()) for file in inside.iterdir()} == {
        (0o644, name) for name in modes
    }
    assert {file.name: file.stat().st_mode & 0o777 for file in library.iterdir()} == modes
    assert (library.stat().st_mode & 0o777, inside.stat().st_mode & 0o777) == (0o700, 0o755)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")
@pytest.mark.parametrize(("user", "advice"), [(1000, "as root in"), (0, "--cap-add SYS_CHROOT")])
def test_without_landlock_or_roots_rights_the_remedy_is_named(user, advice, monkeypatch):
    monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(jail, "lacking", lambda: ["SYS_CHROOT"])
    assert [advice in said for _, ok, said in confine.diagnose() if not ok] == [True]
