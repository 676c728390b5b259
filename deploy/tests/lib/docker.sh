# shellcheck shell=bash
# Images and containers for the rigs. Nothing is pulled: the base images are made from Debian's packages.
# They are slow to make, so they stay until `deploy/tests/clean`.

needs docker
RIG=nqueens-rig-$(basename "$0")-$$
BASE_IMAGE=nqueens-rig/base
IMAGE=nqueens-rig/nqueens:$$
# The classic builder is the one that every Docker has.
export DOCKER_BUILDKIT=0

remove_containers() {
    local container
    for container in $(docker ps --all --filter "label=rig=$RIG" --format '{{.Names}}'); do
        if [[ ${1:-0} != 0 ]]; then
            echo "==> $container <==" >&2
            docker logs --tail 25 "$container" >&2
        fi
        docker rm --force --volumes "$container" >/dev/null
    done
    docker network ls --quiet --filter "label=rig=$RIG" | xargs -r docker network rm >/dev/null
    docker volume ls --quiet --filter "label=rig=$RIG" | xargs -r docker volume rm >/dev/null
    docker images --format '{{.Repository}}:{{.Tag}}' "nqueens-rig/*:$$" | xargs -r docker rmi >/dev/null
}
# shellcheck disable=SC2016
at_exit 'remove_containers "$status"'

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

# Stands in for debian:bookworm-slim.
make_base_image() {
    has_image "$BASE_IMAGE" && return
    needs debootstrap
    # In a mount namespace, so that an interrupted run leaves nothing mounted.
    unshare --mount debootstrap --variant=minbase bookworm "$SCRATCH/base" >"$SCRATCH/debootstrap.log" 2>&1
    tar -C "$SCRATCH/base" -c --exclude='./usr/share/'{doc,info,locale,man}'/*' \
        --exclude='./var/'{cache/apt,lib/apt/lists}'/*' . |
        docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$BASE_IMAGE" >/dev/null
    rm -rf "$SCRATCH/base"
}

# make_debian_image NAME PACKAGE...: the base image with these packages. Its apt is set up like this machine's.
make_debian_image() {
    has_image "$1" && return
    make_base_image
    apt-config dump Acquire >"$SCRATCH/apt.conf"
    docker run --name "$RIG-apt" --label "rig=$RIG" --network host --volume "$SCRATCH/apt.conf:/mnt/apt.conf:ro" \
        "$BASE_IMAGE" sh -c 'export APT_CONFIG=/mnt/apt.conf DEBIAN_FRONTEND=noninteractive
            apt-get update && apt-get install -y --no-install-recommends "$@" && apt-get clean' \
        sh "${@:2}" >"$SCRATCH/apt.log" 2>&1
    docker commit --change 'LABEL rig=none' "$RIG-apt" "$1" >/dev/null
    docker rm "$RIG-apt" >/dev/null
}

# Sets BUILD_IMAGE to one that already holds $NQUEENS, and whose shell does nothing.
# The Dockerfile then builds in seconds; `deploy/tests/image` is the rig that compiles in it.
make_prebuilt_image() {
    make_base_image
    local context=$SCRATCH/prebuilt
    install -D "$NQUEENS" "$context/out/bin/nqueens"
    install -D /dev/null "$context/etc/ssl/certs/ca-certificates.crt"
    mkdir "$context/out/notices"
    printf 'FROM %s\nCOPY . /\nSHELL ["true"]\n' "$BASE_IMAGE" >"$context/Dockerfile"
    BUILD_IMAGE=nqueens-rig/prebuilt:$$
    docker build --tag "$BUILD_IMAGE" "$context" >"$SCRATCH/build.log" 2>&1
}

# Builds $IMAGE from the project's Dockerfile, on $BUILD_IMAGE.
build_image() {
    docker build --force-rm --network none --file "$ROOT/deploy/image/Dockerfile" --tag "$IMAGE" \
        --build-arg "BUILD_IMAGE=$BUILD_IMAGE" --build-arg "RUNTIME_IMAGE=$BASE_IMAGE" "$ROOT" >"$SCRATCH/build.log" 2>&1
    drop_build_stages "$SCRATCH/build.log"
}

# drop_build_stages LOG: the first stage of a build has no tag, and would stay behind.
drop_build_stages() {
    local stage
    stage=$(awk '/^Step .* FROM / { stages++ } stages == 1 && /^ ---> [0-9a-f]+$/ { id = $2 } END { print id }' "$1")
    docker rmi "$stage" >/dev/null 2>&1 || true
}

# The usual start of a rig: an image of $NQUEENS, a network with no way out, and a token.
prepare_cluster() {
    make_prebuilt_image
    build_image
    make_network
    new_token "$SCRATCH/token"
    chmod 644 "$SCRATCH/token"
}

make_network() { docker network create --internal --label "rig=$RIG" "$RIG" >/dev/null; }

# start NAME [DOCKER OPTION...] -- ARGUMENT...: runs nqueens as PID 1 of a container, which the others reach as NAME.
start() {
    local name=$1 options=()
    shift
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    docker run --detach --name "$RIG-$name" --label "rig=$RIG" --hostname "$name" \
        --network "$RIG" --network-alias "$name" \
        --volume "$SCRATCH/token:/token:ro" --env NQUEENS_TOKEN_FILE=/token "${options[@]}" "$IMAGE" "${@:2}" >/dev/null
}

# These take the NAME that a container was started with.
inspect() { docker inspect --format "{{$2}}" "$RIG-$1"; }
logs() { docker logs "$RIG-$1"; }
stdout() { logs "$1" 2>/dev/null; }
remove() { docker rm --force "${@/#/$RIG-}" >/dev/null; }

exit_status() {
    await prints exited inspect "$1" .State.Status
    inspect "$1" .State.ExitCode
}

# run_status [JQ OPTION...] FILTER: asks the container called coordinator.
run_status() { docker exec "$RIG-coordinator" nqueens status localhost --json | jq "$@"; }
