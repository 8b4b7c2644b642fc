# The default image is a node. The target `etcd` is the journal that compose.yaml runs beside it.

FROM debian:12-slim AS package
WORKDIR /source
COPY . .
RUN scripts/package

FROM debian:12-slim AS etcd
RUN apt-get update \
 && apt-get install -y --no-install-recommends etcd-client etcd-server \
 && rm -rf /var/lib/apt/lists/*
USER etcd
ENTRYPOINT ["etcd"]

FROM debian:12-slim AS node
COPY --from=package /source/build/greenroom_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/greenroom_*.deb ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* /tmp/greenroom_*.deb \
 && useradd --uid 7400 --user-group --create-home --home-dir /var/lib/greenroom greenroom
USER 7400:7400
WORKDIR /var/lib/greenroom
EXPOSE 7400 7410
ENTRYPOINT ["greenroom"]
CMD ["serve"]
