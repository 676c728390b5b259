# shellcheck shell=sh
# Starts a worker on a host. `sh` reads this on stdin, and then one line that calls `start`. The coordinator sends more
# only when asked, so the shell cannot read ahead into the binary or the token.

# On a line of its own, whatever a login script has printed.
say() { printf '\nnqueens: %s\n' "$*"; }

# A program hashes its own file, because hosts have no checksum tool in common. It prints "HASH BUILD".
identify() { "$1" ssh-worker --identify "$1" </dev/null; }
has_the_size() { [ -f "$1" ] && [ "$(wc -c <"$1")" -eq "$bytes" ]; }
is_exact() { has_the_size "$1" && identity=$(identify "$1") && [ "${identity%% *}" = "$hash" ]; }
is_same_commit() { [ -f "$1" ] && identity=$(identify "$1") && [ "${identity#* }" = "$build" ]; }

# choose TEST: sets $binary to the first program on the host that passes it.
choose() {
    for binary in "$copy" "$(command -v nqueens)" "$HOME/.local/bin/nqueens"; do
        if "$1" "$binary" 2>/dev/null; then return; fi
    done
    return 1
}

receive() {
    say send
    # The reports tell a slow copy from one that hangs.
    while sleep 5 >/dev/null 2>&1 && say has "$(wc -c <"$draft")"; do :; done 2>/dev/null &
    # On a full disk, the rest must not stay in stdin.
    head -c "$bytes" | { cat >"$draft" || cat >/dev/null; }
    { kill $! && wait $!; } 2>/dev/null
    has_the_size "$draft"
}

# Hosts may share a home, and a worker crashes if another host deletes its file. So only a damaged copy is deleted.
publish() {
    if [ -e "$copy" ] && ! is_exact "$copy" 2>/dev/null && mv "$copy" "$draft.old"; then
        is_exact "$draft.old" 2>/dev/null || rm -f "$draft.old"
    fi
    mv -n "$draft" "$copy"
    [ -f "$copy" ]
}

# Where it fails, $obstacle says why.
make_copy() {
    binary=$copy draft='' obstacle="cannot store"
    mkdir -p "${copy%/*}" && draft=$(mktemp "$copy.XXXXXX") || return
    echo '#!/bin/sh' >"$draft" && chmod 755 "$draft" || return
    "$draft" </dev/null || { obstacle="cannot execute in ${copy%/*}" && return 1; }
    receive || return
    "$draft" --version </dev/null >/dev/null || { obstacle="cannot run on $(uname -sm)" && return 1; }
    is_exact "$draft" 2>/dev/null || { obstacle="cannot identify" && return 1; }
    publish
}

# start VERSION HASH BYTES BUILD NICE ARGUMENT...
# Unless BUILD is empty, an installed program of that build is the last resort.
start() {
    say hello
    say hello >&2
    hash=$2 bytes=$3 build=$4 nice=$5
    copy=${XDG_CACHE_HOME:-$HOME/.cache}/nqueens/nqueens-$1-$2
    shift 5
    if ! choose is_exact; then
        make_copy
        status=$?
        [ -z "$draft" ] || rm -f "$draft"
        if [ "$status" -ne 0 ]; then
            { [ -n "$build" ] && choose is_same_commit; } || { say "$obstacle" && exit 1; }
            say using "$binary"
        fi
    fi
    set -- "$binary" "$@"
    if [ "$nice" -eq 0 ]; then
        :
    elif command -v nice >/dev/null; then
        set -- nice -n "$nice" "$@"
    else
        renice -n "$nice" -p $$ >/dev/null || { say cannot nice && exit 1; }
    fi
    say ready
    # The shell stays, because `ssh` does not tell which signal has ended a command.
    "$@"
    status=$?
    [ "$status" -le 128 ] || status=SIG$(kill -l "$status")
    say ended with "$status" >&2
    # A background job of the login may keep the connection open.
    say ended
    exit
}
