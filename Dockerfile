# docker build -t sinew . && docker run --rm -p 127.0.0.1:7420:7420 sinew --open
# Further arguments go to `sinew serve`, which runs in /assets. It does not start without tokens or --open; see
# docs/deployment.md. tools/build-image.sh builds this without Docker.

# Any Debian 12.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY tools/packages.sh tools/
RUN tools/packages.sh install build && apt-get install -y --no-install-recommends make
COPY . .
RUN make && install -s build/sinew /usr/local/bin/sinew

FROM ${BASE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends libassimp5 libcjson1 libexpat1 libmeshoptimizer2d \
        libnats3.4 libssl3 libuv1 libwslay1 \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin sinew \
    && install -d -o sinew -g sinew -m 700 /var/lib/sinew
COPY --from=build /usr/local/bin/sinew /usr/local/bin/sinew
COPY packaging/debian/copyright /usr/local/share/doc/sinew/
WORKDIR /assets
USER 10001:10001
# The health check reads these too, so change the port and TLS by variable, and not by argument.
ENV SINEW_LISTEN=0.0.0.0:7420 SINEW_STATE=/var/lib/sinew
VOLUME /var/lib/sinew
EXPOSE 7420
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["/usr/local/bin/sinew", "health"]
ENTRYPOINT ["/usr/local/bin/sinew", "serve"]
