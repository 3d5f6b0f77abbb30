#!/usr/bin/env bash
# Installs what the tests of the deployment files start, most of it in the given folder. It needs micromamba and Debian.
set -euo pipefail
[ -e "$1/bin/weed" ] ||
  micromamba create -y -q -p "$1" -c conda-forge kubernetes-server kubernetes-client etcd docker-compose openssl seaweedfs
if ! command -v podman || ! command -v runc; then
  apt-get update -qq && apt-get install -y -qq podman runc
fi
