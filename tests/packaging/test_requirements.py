"""The build and the agent's installer accept the systems that the pinned packages run on."""

import itertools
import json
import platform
import re

import pytest

from pqlab_backend.enrolment import install_agent
from tools.build import preflight, toolchain
from tools.build.frontend import FRONTEND
from tools.build.toolchain import BuildError


def install(folder, monkeypatch, **outputs):
    """Puts programs on PATH that only print their version."""
    for name, output in outputs.items():
        (folder / name).write_text(f"#!/bin/sh\necho '{output}'\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


@pytest.mark.parametrize("version", ["20.19.0", "20.20.2", "22.12.0", "24.0.0", "25.1.0"])
def test_a_supported_node_is_accepted(tmp_path, monkeypatch, version):
    install(tmp_path, monkeypatch, node=f"v{version}", npm="10.8.2")
    assert toolchain.npm() == str(tmp_path / "npm")


@pytest.mark.parametrize("version", ["18.20", "20.18", "21.0", "21.7", "22.0", "22.11", "23.11"])
def test_another_node_is_refused_with_the_versions_that_work(tmp_path, monkeypatch, version):
    install(tmp_path, monkeypatch, node=f"v{version}.3", npm="10.8.2")
    with pytest.raises(BuildError, match=rf"node {version} is not supported: .*20\.19.*22\.12.*24"):
        toolchain.npm()


def test_rust_is_accepted_from_its_minimum(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, cargo="cargo 1.88.0 (873a06493 2025-05-10)")
    assert toolchain.cargo() == str(tmp_path / "cargo")
    for output, words in (("cargo 1.87.0", "1.87 is not supported"), ("", "gives no version")):
        install(tmp_path, monkeypatch, cargo=output)
        with pytest.raises(BuildError, match=words):
            toolchain.cargo()


def satisfies(version, npm_range):
    """For the forms in the lock file: alternatives of `>=1.2.3`, `^1.2.3` and `1`."""
    for alternative in npm_range.split("||"):
        operator, digits = re.fullmatch(r"(>=|\^|) ?v?([\d.]+)", alternative.strip()).groups()
        lowest = tuple(map(int, digits.split(".")))
        if version >= lowest and (operator == ">=" or version[0] == lowest[0]):
            return True
    return False


def test_the_check_and_the_manifest_agree_with_the_pinned_packages():
    locked = json.loads((FRONTEND / "package-lock.json").read_bytes())["packages"]
    manifest = json.loads((FRONTEND / "package.json").read_bytes())["engines"]["node"]
    assert locked.pop("")["engines"]["node"] == manifest
    # The optional packages are binaries for one platform each.
    ranges = {
        each["engines"]["node"]
        for each in locked.values()
        if "node" in each.get("engines", {}) and not each.get("optional")
    }
    for major, minor in itertools.product(range(16, 31), range(30)):
        version = (major, minor, 0)
        works = all(satisfies(version, each) for each in ranges)
        assert toolchain.supports_node(major, minor) == works, version
        assert satisfies(version, manifest) == works, version


@pytest.mark.parametrize(
    ("check", "refusal"), [(preflight.check, BuildError), (install_agent.check_machine, SystemExit)]
)
def test_macos_is_accepted_from_12(monkeypatch, check, refusal):
    def on(kernel, release):
        monkeypatch.setattr(platform, "system", lambda: kernel)
        monkeypatch.setattr(platform, "release", lambda: release)
        check()

    on("Darwin", "21.0.1")
    on("Linux", "6.1.0")
    with pytest.raises(refusal, match="needs macOS 12"):
        on("Darwin", "20.6.0")
