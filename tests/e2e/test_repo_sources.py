"""From an archive, a checkout or the user's own copy to a repository: formats and patches."""

import os
import subprocess
import tarfile

import pytest

from tests.e2e.repo_support import (
    EXPORT,
    HTTP,
    OFFLINE,
    ONLINE,
    declare,
    entry,
    external,
    leftovers,
    make_tar,
    make_zip,
    sha256,
)

FILES = {"dep-1.0/é ü.txt": "accents", "dep-1.0/bin/tool": "#!/bin/sh\n", "other/left-out": ""}
PATCH = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n"


def write_archive(ws, data, name="dep.tar.gz", **attrs):
    ws.write({f"../{name}": data})
    attrs = {"url": (ws.scratch / name).as_uri(), "build_file_content": EXPORT, **attrs}
    ws.write({"WORKSPACE": HTTP + declare("http_archive", name="dep", **attrs), "BUILD": ""})


def fetched(ws, *flags):
    """The repository's files, with `*` after a program's text, and the targets of its links."""
    ws.run("build", "@dep//:BUILD.bazel", ONLINE, *flags)
    root, found = external(ws) / "dep", {}
    for path in sorted(root.rglob("*")):
        name = str(path.relative_to(root))
        if path.is_symlink():
            found[name] = "-> " + os.path.relpath(path.resolve(), root)
        elif path.is_file() and name not in ("BUILD.bazel", "REPO.bazel", "WORKSPACE"):
            found[name] = path.read_bytes().decode() + "*" * os.access(path, os.X_OK)
    return found


@pytest.mark.parametrize("kind", ["", "gz", "bz2", "xz", "zip"])
def test_each_format_keeps_names_and_modes(ws, kind):
    data = make_zip(FILES) if kind == "zip" else make_tar(FILES, compression=kind)
    write_archive(ws, data, "dep.archive", strip_prefix="dep-1.0")
    assert fetched(ws) == {"é ü.txt": "accents", "bin/tool": "#!/bin/sh\n*"}


def test_links_prefixes_and_patches_give_what_bazel_gives(ws):
    lines = "".join(f"{n}\n" for n in range(1, 21))
    data = make_tar(
        {"./top/d/f": "f", "top/list": lines, "top/gone": "x\n", "top/old": "o\n", "top/end": "a"},
        entry("top/relative", tarfile.SYMTYPE, "d/f"),
        entry("top/d/absolute", tarfile.SYMTYPE, "/top/old"),
    )
    ws.write(
        {
            "one.patch": """
                A commit message.

                diff --git a/sub/list b/sub/list
                index 1234567..89abcde 100644
                --- a/sub/list
                +++ b/sub/list
                @@ -1,3 +1,4 @@
                 3
                +3.5
                 4
                 5
                @@ -18,3 +19,2 @@
                 18
                -19
                 20
                diff --git a/sub/gone b/sub/gone
                deleted file mode 100644
                --- a/sub/gone
                +++ /dev/null
                @@ -1 +0,0 @@
                -x
                diff --git a/sub/new b/sub/new
                new file mode 100755
                --- /dev/null
                +++ b/sub/new
                @@ -0,0 +1,2 @@
                +--- a
                +b
                diff --git a/sub/end b/sub/renamed
                similarity index 100%
                rename from sub/end
                rename to sub/renamed
            """,
        }
    )
    write_archive(
        ws,
        data,
        sha256=sha256(data),
        strip_prefix="top",
        add_prefix="sub",
        patches=["//:one.patch"],
        patch_args=["-p1"],
        patch_cmds=["tail -n 1 sub/new >last"],
    )
    ws.agrees(lambda: {name: text.strip() for name, text in fetched(ws).items()})
    assert (external(ws) / "dep/sub/d/f").stat().st_mtime == 1_000_000_000


@pytest.mark.parametrize(
    "data",
    [
        make_tar({"../escape": "x"}),
        make_zip({"a/../../escape": "x"}),
        make_tar({"up/escape": "x"}, entry("up", tarfile.SYMTYPE, "..")),
        make_tar({}, entry("escape", tarfile.LNKTYPE, "../@bazel_tools.builtin/BUILD")),
        make_tar(
            {"up/escape": "x"},
            entry("here", tarfile.SYMTYPE, "."),
            entry("up", tarfile.SYMTYPE, "here/.."),
        ),
        make_tar({}, entry("up", tarfile.SYMTYPE, "here/.."), entry("here", tarfile.SYMTYPE, ".")),
    ],
    ids=["tar", "zip", "link", "hard-link", "through-two-links", "two-links"],
)
def test_an_entry_that_leads_outside_is_refused(ws, data):
    write_archive(ws, data)
    assert "[unsafe-archive]" in ws.run("fetch", "--repo=@dep", code=1).err
    assert not list(ws.scratch.rglob("escape"))
    assert not leftovers(ws, "dep")


def test_an_entry_with_an_absolute_name_is_refused(ws):
    write_archive(ws, make_tar({str(ws.scratch / "escape"): "x"}))
    assert "[unsafe-archive]" in ws.run("fetch", "--repo=@dep", code=1).err
    assert not (ws.scratch / "escape").exists()


@pytest.mark.parametrize(
    "data",
    [b"", b"<html>Log in</html>", make_tar(FILES)[:-60], make_zip(FILES)[:-30]],
    ids=["empty", "page", "cut-tar", "cut-zip"],
)
def test_a_damaged_archive_is_refused(ws, data):
    write_archive(ws, data)
    assert "cannot extract dep.tar.gz" in ws.run("fetch", "--repo=@dep", code=1).err
    assert not leftovers(ws, "dep")


def test_a_wrong_prefix_is_shown_beside_the_archives_own(ws):
    write_archive(ws, make_tar(FILES), strip_prefix="dep-1.1")
    assert "holds dep-1.0/, other/" in ws.run("fetch", "--repo=@dep", code=1).err


def test_a_patch_program_gets_names_as_data(ws):
    ws.write({"it's $(x).patch": PATCH})
    data = make_tar({"f": "old\n"})
    write_archive(ws, data, patches=["//:it's $(x).patch"], patch_args=["-p1", "--quiet"])
    assert fetched(ws) == {"f": "new\n"}


@pytest.mark.parametrize(
    "files",
    [{"f": "old\n"}, {"dep-1.0/f": "old\n"}, {"renamed/f": "old\n"}, None],
    ids=["flat", "same-top", "other-top", "folder"],
)
def test_supplied_sources_get_the_declared_build_file_and_patches(ws, files):
    ws.write({"p": PATCH, "../mine/f": "old\n", "../mine/.git/HEAD": ""})
    attrs = {"strip_prefix": "dep-1.0", "patches": ["//:p"], "patch_args": ["-p1"]}
    write_archive(ws, make_tar(files or {}), "mine.tgz", url="http://localhost/absent.zip", **attrs)
    flags = [OFFLINE, f"--repository_source=dep=../mine{'.tgz' if files else ''}"]
    assert fetched(ws, *flags) == {"f": "new\n"}
    assert ws.read("../mine/f") == "old\n"

    ws.write({"../mine/f": "old\nmore\n", "../mine.tgz": make_tar({"f": "old\nmore\n"})})
    assert fetched(ws, *flags) == {"f": "new\nmore\n"}
    ws.run("build", "@dep//:f", OFFLINE, code=1)


def test_a_supplied_source_is_never_passed_over_in_silence(ws):
    write_archive(ws, make_tar({"f": ""}), sha256=sha256(b"?"))
    ws.write({"WORKSPACE": ws.read("WORKSPACE") + 'local_repository(name = "l", path = ".")'})
    result = ws.run(
        "fetch", "--repo=@dep", "--repository_source=dep=../dep.tar.gz", "--repository_source=dpe=."
    )
    assert "lacks the declared checksum" in result.err
    assert "'dpe', which is not declared" in result.err
    result = ws.run("fetch", "--repo=@l", "--repository_source=l=../dep.tar.gz", code=1)
    assert "--override_repository" in result.err


@pytest.fixture
def remote(ws):
    """A git repository whose first commit has the tag v1."""

    def git(*args):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@localhost", *args]
        return subprocess.check_output(command, cwd=ws.scratch / "remote", text=True).strip()

    ws.write({"../remote/src/f": "old\n"})
    git("init", "--quiet", "--initial-branch=main")
    git("add", ".")
    git("commit", "--quiet", "--message=one")
    git("tag", "v1")
    ws.write({"../remote/src/g": "later\n"})
    git("add", ".")
    git("commit", "--quiet", "--message=two")
    return git("rev-parse", "v1")


def write_checkout(ws, **attrs):
    attrs = {
        "remote": str(ws.scratch / "remote"),
        "strip_prefix": "src",
        "build_file_content": EXPORT,
        "patches": ["//:p"],
        "patch_args": ["-p1"],
        **attrs,
    }
    load = 'load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")\n'
    ws.write({"WORKSPACE": load + declare("git_repository", name="dep", **attrs)})
    ws.write({"BUILD": "", "p": PATCH})


def test_git_checks_out_a_commit_a_tag_or_a_branch(ws, remote):
    ws.lend("git")
    for attrs in ({"commit": remote}, {"commit": remote[:8]}, {"tag": "v1"}):
        write_checkout(ws, **attrs)
        assert fetched(ws) == {"f": "new\n"}
    write_checkout(ws, branch="main")
    assert fetched(ws) == {"f": "new\n", "g": "later\n"}


def test_git_stays_off_the_network_with_downloads_off(ws, remote):
    ws.lend("git")
    write_checkout(ws, remote="http://me:hunter2@localhost/dep.git", tag="v1")
    message = ws.run("fetch", "--repo=@dep", OFFLINE, code=1).err
    assert "http://***@localhost/dep.git: downloads are off" in message
    assert "hunter2" not in message
    assert fetched(ws, OFFLINE, "--repository_source=dep=../remote") == {
        "f": "new\n",
        "g": "later\n",
    }
