# From the root of the checkout:  docker build -f deploy/image/Dockerfile -t nqueens .

# Rust 1.95 or later, a C compiler, git, and the usual certificate authorities.
ARG BUILD_IMAGE=rust:1-bookworm
# bash, and a glibc no older than the build image's.
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
# For sources with no .git folder, such as an archive or a linked worktree.
ARG NQUEENS_COMMIT
RUN cargo install --locked --path cli --root /out && deploy/notices /out/notices && rm -rf target

FROM ${RUNTIME_IMAGE}
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/nqueens /src/deploy/image/healthcheck /usr/local/bin/
COPY --from=build /src/LICENSE /out/notices /usr/share/doc/nqueens/
RUN install -d -o 65532 -g 65532 /data
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 65532:65532
# Ledgers go to the working folder: mount a volume here.
WORKDIR /data
# A container's loopback is of no use to anyone else.
# These addresses stand for IPv6 and IPv4, or whichever of the two the container has.
ENV NQUEENS_LISTEN=[::]:7464 NQUEENS_HTTP=[::]:7465
EXPOSE 7464 7465
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["healthcheck"]
ENTRYPOINT ["nqueens"]
CMD ["--help"]
