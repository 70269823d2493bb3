from tools.build import package, toolchain

toolchain.main(package.build_all)
