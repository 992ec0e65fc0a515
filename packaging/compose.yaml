# A cluster on one host, to start from: three NATS servers, two nodes that own rooms, and a relay. See docs/cluster.md.
#
#   export SINEW_TOKEN_LIST="$(sinew token admin)" NATS_PASSWORD="$(openssl rand -hex 16)"
#   docker compose -f packaging/compose.yaml up --build

x-broker: &broker
  image: nats:2.10
  restart: unless-stopped

x-node: &node
  build: ..
  image: sinew
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  stop_grace_period: 15s # for the hand-over
  depends_on: [nats1, nats2, nats3]
  volumes: [takes:/var/lib/sinew]
  environment:
    SINEW_TOKEN_LIST: ${SINEW_TOKEN_LIST:?give the lines that sinew token prints}
    SINEW_NATS: nats://sinew:${NATS_PASSWORD:?}@nats1:4222,nats://sinew:${NATS_PASSWORD}@nats2:4222,nats://sinew:${NATS_PASSWORD}@nats3:4222

services:
  nats1:
    <<: *broker
    volumes: [nats1:/data]
    command: --name nats1 --jetstream --store_dir /data --user sinew --pass ${NATS_PASSWORD} --cluster_name sinew --cluster nats://0.0.0.0:6222 --routes nats://nats2:6222,nats://nats3:6222
  nats2:
    <<: *broker
    volumes: [nats2:/data]
    command: --name nats2 --jetstream --store_dir /data --user sinew --pass ${NATS_PASSWORD} --cluster_name sinew --cluster nats://0.0.0.0:6222 --routes nats://nats1:6222,nats://nats3:6222
  nats3:
    <<: *broker
    volumes: [nats3:/data]
    command: --name nats3 --jetstream --store_dir /data --user sinew --pass ${NATS_PASSWORD} --cluster_name sinew --cluster nats://0.0.0.0:6222 --routes nats://nats1:6222,nats://nats2:6222

  a:
    <<: *node
    command: --node-name a
    ports: ["127.0.0.1:7420:7420"]
  b:
    <<: *node
    command: --node-name b
    ports: ["127.0.0.1:7421:7420"]
  relay:
    <<: *node
    command: --node-name relay --relay
    ports: ["127.0.0.1:7422:7420"]

volumes:
  nats1:
  nats2:
  nats3:
  takes:
