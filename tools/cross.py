"""`make wheel-aarch64`: cross-builds the agent's wheel for 64-bit Arm Linux, and checks it."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tools import cross_check, test_programs
from tools.build import agent_packages, package, toolchain
from tools.build.cache import ROOT
from tools.build.target import Target
from tools.build.toolchain import BuildError

TRIPLE = "aarch64-unknown-linux-gnu"
COMPILER, EMULATOR = "aarch64-linux-gnu-gcc", "qemu-aarch64"
DEBIAN_PACKAGES = ("gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross", "qemu-user")
OUTPUT = ROOT / "dist/agent"


def main() -> None:
    if sys.platform != "linux":
        raise BuildError("the cross build needs Linux, for its compiler and for qemu-user")
    compiler, emulator = _debian_tools()
    with tempfile.TemporaryDirectory() as scratch:
        native = Path(scratch) / "native"
        package.run_steps(package.native_steps(_target(compiler), native))
        wheel = agent_packages.build_wheel(native, Path(scratch))
        libc = Path(toolchain.run([compiler, "-print-file-name=libc.so.6"]).strip()).resolve()
        cross_check.check(wheel, [emulator, "-L", str(libc.parents[1])])
        OUTPUT.mkdir(parents=True, exist_ok=True)
        kept = shutil.copy(wheel, OUTPUT)
    print(f"{kept}\nFor a server to hand it out, copy it to packages/ in the server's data folder.")


def _debian_tools() -> tuple[str, str]:
    if not (shutil.which(COMPILER) and shutil.which(EMULATOR)):
        test_programs.apt_install(*DEBIAN_PACKAGES)
    remedy = f"run `sudo apt install {' '.join(DEBIAN_PACKAGES)}`"
    return toolchain.find(COMPILER, remedy), toolchain.find(EMULATOR, remedy)


def _target(compiler: str) -> Target:
    cargo = _cargo_with_arm_library()
    variable = TRIPLE.replace("-", "_")
    return Target(
        machine="aarch64",
        library_suffix="so",
        environment={
            f"CC_{variable}": compiler,
            f"CARGO_TARGET_{variable.upper()}_LINKER": compiler,
            # conda-forge's Rust would otherwise link build scripts with a compiler of its own.
            f"CARGO_TARGET_{os.uname().machine.upper()}_UNKNOWN_LINUX_GNU_LINKER": (
                toolchain.c_compiler()
            ),
            "RUSTC": str(cargo.with_name("rustc")),
        },
        c_compiler=compiler,
        cargo=str(cargo),
        rust_triple=TRIPLE,
        cmake_flags=(
            "-DCMAKE_SYSTEM_NAME=Linux",
            "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
            f"-DCMAKE_C_COMPILER={compiler}",
        ),
    )


def _cargo_with_arm_library() -> Path:
    """The developer's own Rust if it has Arm's standard library, or else one in the cache."""
    cargo = Path(toolchain.cargo())
    question = ["--print", "target-libdir", "--target", TRIPLE]
    if Path(toolchain.run([cargo.with_name("rustc"), *question]).strip()).is_dir():
        return cargo
    # Only a recent library's package ties itself to the compiler of the same version.
    recent = ">={}.{}".format(*toolchain.RUST_MINIMUM)
    packages = (f"rust{recent}", f"rust-std-{TRIPLE}{recent}")
    if prefix := test_programs.conda_prefix("rust-aarch64", *packages):
        return prefix / "bin/cargo"
    rustup = toolchain.find("rustup", "install it, or micromamba, to get Rust's library for Arm")
    toolchain.run([rustup, "target", "add", TRIPLE])
    return cargo


if __name__ == "__main__":
    toolchain.main(main)
