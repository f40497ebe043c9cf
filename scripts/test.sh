#!/usr/bin/env bash
# Installs what the tests need, then runs every linter and every test. Needs Rust, and Debian or a
# system that has the packages below already.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
    chromium-headless-shell python3 procps shellcheck
    nats-server openssl
    xvfb at-spi2-core dbus openbox bubblewrap mousepad vlc python3-gi gir1.2-gtk-3.0
)
command -v npm >/dev/null || packages+=(npm)

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

if command -v apt-get >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update --quiet
        "${as_root[@]}" apt-get install --quiet --yes "${missing[@]}"
    fi
fi
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
scripts/install-apps.sh jsoneditor

cargo fmt --check
find .ci scripts src tests -name node_modules -prune -o \( -name '*.sh' -o -path .ci/run \) -exec shellcheck {} +
for scripts in src/driver/web/page src/suite/export; do
    (cd "$scripts" && npm install --silent --no-audit --no-fund && npm run --silent check)
done
cargo clippy --locked --all-targets -- -D warnings
cargo clippy --locked --no-default-features -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps --lib

# With this set, a test fails instead of skipping itself for lack of something installed above.
EVOLVE_TEST_ALL=1 cargo test --locked --no-fail-fast
for example in examples/*.rs; do
    cargo run --locked --example "$(basename "$example" .rs)"
done
