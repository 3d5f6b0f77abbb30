# A control node, two compute nodes and an S3 server:
#   export MPPD_CLUSTER_SECRET=... MPPD_SECRETS_KEY=... S3_SECRET=...    three long random texts
#   docker compose -f deploy/cluster/compose.yaml up --build
# To resize it, add: --scale compute=4
name: mppd-cluster

x-node: &node
  image: mppd
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-shared: &shared
  MPPD_CLUSTER_SECRET: ${MPPD_CLUSTER_SECRET:?set it to a long random text}
  AWS_ACCESS_KEY_ID: mppd
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it to a long random text}
  # They share one machine, so none may take half of it.
  MPPD_MEMORY: ${MPPD_MEMORY:-2GiB}
  MPPD_DISK_CACHE: ${MPPD_DISK_CACHE:-10GiB}

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for the key, so the others stay on the container's own loopback.
    entrypoint: [sh, -c]
    command:
      - |
        (until echo s3.bucket.list | weed shell -master=127.0.0.1:9333 | grep -q warehouse; do
          echo s3.bucket.create -name warehouse | weed shell -master=127.0.0.1:9333; sleep 1
        done; touch /tmp/ready) &
        exec weed server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
          -master.volumeSizeLimitMB=1024 -volume.max=0 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: mppd
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it to a long random text}
    healthcheck:
      test: [CMD, test, -e, /tmp/ready]
      interval: 2s
      retries: 60
    volumes:
      - storage:/data
    restart: unless-stopped

  control:
    <<: *node
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    environment:
      <<: *shared
      MPPD_STORAGE: s3://warehouse/dw?endpoint=http://s3:8333
      MPPD_CLUSTER_LISTEN: 0.0.0.0:5433
      MPPD_SECRETS_KEY: ${MPPD_SECRETS_KEY:?set it to a long random text}
      # Without one, the first start prints a random password.
      MPPD_ADMIN_PASSWORD: ${MPPD_ADMIN_PASSWORD:-}
    ports:
      - 127.0.0.1:5432:5432
      - 127.0.0.1:1433:1433
    volumes:
      - import:/import
    depends_on:
      s3:
        condition: service_healthy
    stop_grace_period: 30s

  compute:
    <<: *node
    pull_policy: never # the image is the one that control builds
    command: [compute]
    environment:
      <<: *shared
      MPPD_JOIN: control:5433
      MPPD_LISTEN: 0.0.0.0:5434
    healthcheck:
      test: [CMD, /bin/mppd, health, --compute]
    volumes:
      - import:/import
    depends_on: [control]
    deploy:
      replicas: 2
    stop_grace_period: 6m

volumes:
  storage:
  import: # every node must see the same files to load
