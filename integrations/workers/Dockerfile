# A worker for web applications. This file has not been built or run.
# From the repository's root: docker build -f integrations/workers/Dockerfile -t evolve-worker .
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --no-default-features --features queue

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates chromium fonts-dejavu-core tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 worker
COPY --from=build /source/target/release/evolve /usr/local/bin/evolve
# For any user but root, Chromium's sandbox needs a container that may create user namespaces.
USER 1000
WORKDIR /home/worker
# tini reaps what the browser leaves behind.
ENTRYPOINT ["tini", "--", "evolve", "worker"]
