# NOT RUN: see "What was checked" in docs/deploying.md.
#
#   docker build --file deploy/Dockerfile --tag wakeline .

FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# The dashboard's build script needs Node and npm.
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --package wakeline \
    && cp target/release/wakeline /usr/local/bin/

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 7396 --user-group --home-dir /var/lib/wakeline wakeline \
    && install --directory --owner wakeline --group wakeline --mode 700 /var/lib/wakeline
COPY --from=build /usr/local/bin/wakeline /usr/local/bin/
ENV WAKELINE_HOME=/var/lib/wakeline \
    WAKELINE_SERVE_LISTEN=0.0.0.0:7396
USER 7396:7396
WORKDIR /var/lib/wakeline
VOLUME /var/lib/wakeline
EXPOSE 7396
ENTRYPOINT ["wakeline"]
CMD ["serve", "--no-otlp-ports"]
