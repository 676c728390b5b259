# shellcheck shell=bash
# Installs what the checks need, on Debian and as root, and keeps the score.

passed=0 failed=0

# debian PACKAGE...
debian() {
    local package missing=() policy=/usr/sbin/policy-rc.d
    for package; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    (
        # Checks run side by side, and apt fails rather than wait for its lock.
        flock 9
        # Keeps the packages from starting their daemons.
        if [[ ! -e $policy ]]; then
            trap 'rm "$policy"' EXIT
            install /dev/stdin $policy <<<$'#!/bin/sh\nexit 101'
        fi
        # A source that we do not need may fail. If ours does, so will the installation.
        apt-get update -qq || true
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
            --option Acquire::Retries=5 "${missing[@]}" >/dev/null 9>&-
    ) 9>/run/lock/nqueens-apt
}

# conda NAME PACKAGE...: makes an environment of conda-forge's packages in $(tools NAME). Fails without micromamba.
conda() {
    local prefix attempt
    prefix=$(tools "$1")
    [[ $(cat "$prefix/wanted" 2>/dev/null) == "${*:2}" ]] && return
    command -v micromamba >/dev/null || { echo "error: micromamba is needed to install ${*:2}" >&2 && return 1; }
    for attempt in 1 2; do
        rm -rf "$prefix"
        if micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}"; then
            echo "${*:2}" >"$prefix/wanted"
            return
        fi
        echo "attempt $attempt to install ${*:2} failed" >&2
    done
    return 1
}

# has_target TARGET: adds Rust's standard library for it, if that is missing.
has_target() { [[ -d $(rustc --print target-libdir --target "$1") ]] || timeout 180 rustup target add "$1"; }

tools() { echo "$PWD/target/tools/$1"; }

# check NAME COMMAND...: a failure is counted, and the other checks still run.
check() {
    local start=$SECONDS
    echo "=== $1"
    if "${@:2}"; then
        passed=$((passed + 1))
        echo "=== passed in $((SECONDS - start)) s: $1"
    else
        failed=$((failed + 1))
        echo "=== FAILED: $1"
    fi
}

score() {
    echo "${0##*/}: $passed passed, $failed failed"
    ((failed == 0))
}
