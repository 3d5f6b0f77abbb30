# docker compose -f deploy/compose.yaml up --build
name: mppd
services:
  mppd:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    image: mppd
    environment:
      # Without one, the first start prints a random password.
      MPPD_ADMIN_PASSWORD: ${MPPD_ADMIN_PASSWORD:-}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - data:/data
      # Files to load, and scripts for the first start. User 65532 must be able to read them.
      # - ./import:/import
      # - ./init:/init:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s
volumes:
  data:
