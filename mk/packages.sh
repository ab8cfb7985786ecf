#!/bin/sh
# packages.sh GROUP...   Makes sure that the Debian packages of each group are there. A group is `run`, a board,
# `wasm`, `web`, `test`, `webkit`, `lint`, `fuzz` or `distros`. On Debian and Ubuntu it installs what is missing; elsewhere it lists it.
set -eu

# One row a package: group, name, and a command that succeeds if it is there.
needs() {
    cat <<EOF
run gcc cc --version
run libc6-dev has_header stdio.h
run pkg-config pkg-config --version
cross gcc-riscv64-unknown-elf riscv64-unknown-elf-gcc --version
cross picolibc-riscv64-unknown-elf riscv64-unknown-elf-gcc --specs=picolibc.specs -E -xc /dev/null
cross $(qemu_package) qemu-system-riscv32 --version
run libserialport-dev has_header libserialport.h
run libcjson-dev has_header cjson/cJSON.h
run libpng-dev has_header png.h
run python3 $PYTHON --version
pico2 nodejs node --version
pico2 npm command -v npm
wasm nodejs node --version
wasm clang clang --version
wasm lld ld.lld --version
wasm wasi-libc test -d /usr/lib/wasm32-wasi
wasm libclang-rt-dev-wasm32 has_wasm_builtins
wasm binaryen wasm-opt --version
web nodejs node --version
web npm command -v npm
test chromium chromium --version
test fonts-dejavu-core test -d /usr/share/fonts/truetype/dejavu
test qemu-user qemu-riscv32 --version
test gdb-multiarch gdb-multiarch --version
test lcov lcov --version
test openocd openocd --version
test python3-pytest has_module pytest
test python3-pytest-xdist has_module xdist
test python3-pexpect has_module pexpect
test python3-pyte has_module pyte
test python3-serial has_module serial
webkit webkit2gtk-driver command -v WebKitWebDriver
webkit xvfb command -v xvfb-run
webkit xauth command -v xauth
distros debootstrap test -x /usr/sbin/debootstrap
distros git git --version
lint clang-format clang-format --version
lint clang-tidy clang-tidy --version
lint flake8 has_module flake8
lint mypy has_module mypy
fuzz clang clang --version
fuzz libclang-rt-dev has_fuzzer
EOF
}

has_header() { echo "#include <$1>" | cc -E -xc -; }
has_module() { "$PYTHON" -c "import $1"; }
has_wasm_builtins() { test -f "$(clang --target=wasm32-wasi -print-libgcc-file-name)"; }
has_fuzzer() { ls "$(clang --print-runtime-dir)"/libclang_rt.fuzzer*; }

# Releases after Debian 12 and Ubuntu 24.04 moved RISC-V into a package of its own.
qemu_package() {
    if ! command -v qemu-system-riscv32 >/dev/null &&
        apt-cache show qemu-system-riscv 2>/dev/null | grep -q '^Version'; then
        echo qemu-system-riscv
    else
        echo qemu-system-misc
    fi
}

missing() {
    needs | while read -r group package check; do
        case " $* " in *" $group "*) $check </dev/null >/dev/null 2>&1 || printf '%s ' "$package" ;; esac
    done
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

PYTHON=${PYTHON:-/usr/bin/python3}
case " $* " in *" virt "* | *" hifive1 "* | *" pico2 "* | *" lint "* | *" fuzz "*) set -- "$@" cross ;; esac
packages=$(missing "$@")
[ -n "$packages" ] || exit 0
if [ ! -f /etc/debian_version ]; then
    echo "Missing, by their Debian names: $packages" >&2
    exit 1
fi
echo "Installing missing packages: $packages" >&2
as_root apt-get update -qq </dev/null >&2
# Asked again, because the package lists may have been empty the first time.
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $(missing "$@") </dev/null >&2
