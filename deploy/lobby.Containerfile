# A lobby. From the repository's root:
#   podman build -f deploy/lobby.Containerfile --ignorefile deploy/Containerfile.dockerignore -t fyrox-naia-lobby .
#   podman run --network host -v lobby:/state fyrox-naia-lobby --address 203.0.113.7
# It needs the host's network, or it would see every player at the address of the port forwarder.

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p fyrox-naia-lobby

FROM docker.io/library/debian:bookworm-slim
COPY --from=build /source/target/release/fyrox-naia-lobby /usr/local/bin/
RUN install -d -o 1000 -g 1000 /state
USER 1000:1000
VOLUME /state
EXPOSE 7700/tcp 7700/udp
ENTRYPOINT ["fyrox-naia-lobby", "--bind", "0.0.0.0:7700", "--state", "/state"]
