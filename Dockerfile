# docker build -t sinew . && docker run --rm -p 127.0.0.1:7420:7420 sinew
# Further arguments go to `sinew serve`, which runs in /assets. tools/build-image.sh builds this without Docker.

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
        libssl3 libuv1 libwslay1 \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin sinew
COPY --from=build /usr/local/bin/sinew /usr/local/bin/sinew
WORKDIR /assets
USER 10001:10001
EXPOSE 7420
ENTRYPOINT ["/usr/local/bin/sinew", "serve", "--listen", "0.0.0.0:7420"]
