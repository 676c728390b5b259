# shellcheck shell=sh
# Starts a worker on a host. `sh` reads this on stdin, and then one line that calls `start`. The coordinator sends more
# only when asked, so the shell cannot read ahead into the binary or the token.

# On a line of its own, whatever a login script has printed.
say() { printf '\nnqueens: %s\n' "$*"; }

# A binary from before `--ssh` may have the same version number.
is_usable() { [ "$("$1" --version)" = "nqueens $version" ] && "$1" ssh-worker --help >/dev/null; }

receive() {
    mkdir -p "${copy%/*}" && draft=$(mktemp "$copy.XXXXXX") || return
    say send
    # Hosts may share a home, so a copy that another one already runs is never replaced.
    head -c "$bytes" >"$draft" && [ "$(wc -c <"$draft")" -eq "$bytes" ] && chmod 755 "$draft" && mv -n "$draft" "$copy"
    rm -f "$draft"
    [ -f "$copy" ]
}

# start VERSION HASH BYTES NICE ARGUMENT...
start() {
    version=$1 bytes=$3 nice=$4
    copy=${XDG_CACHE_HOME:-$HOME/.cache}/nqueens/nqueens-$1-$2
    shift 4
    for binary in "$copy" nqueens "$HOME/.local/bin/nqueens"; do
        if is_usable "$binary" 2>/dev/null; then break; fi
        binary=
    done
    if [ -z "$binary" ]; then
        binary=$copy
        [ -f "$copy" ] || receive || { say cannot store && exit 1; }
        is_usable "$copy" || { say cannot run on "$(uname -sm)" && exit 1; }
    fi
    say ready
    # The shell stays, because `ssh` does not tell which signal has ended a command.
    nice -n "$nice" "$binary" "$@"
    status=$?
    [ "$status" -le 128 ] || status=SIG$(kill -l "$status")
    say ended with "$status" >&2
    exit
}
