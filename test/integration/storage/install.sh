#!/usr/bin/env bash
# Installs the servers that these tests start, and pyarrow, deltalake and pyiceberg, under the given folder. It needs npm, micromamba and Java.
set -euo pipefail
mkdir -p "$1"
tools=$(cd "$1" && pwd)
[ -e "$tools/az/node_modules/.bin/azurite-blob" ] || npm install --silent --prefix "$tools/az" azurite
[ -e "$tools/env/bin/weed" ] || micromamba create -y -q -p "$tools/env" -c conda-forge seaweedfs pyarrow python=3.12
# Only for its jars, which include Hadoop's NameNode and DataNode.
[ -e "$tools/spark/pyspark/jars" ] || micromamba create -y -q -p "$tools/spark" --no-deps -c conda-forge 'pyspark<3'
[ -e "$tools/delta/bin/python" ] || micromamba create -y -q -p "$tools/delta" -c conda-forge deltalake pyarrow
[ -e "$tools/iceberg/bin/python" ] || micromamba create -y -q -p "$tools/iceberg" -c conda-forge pyiceberg pyarrow sqlalchemy
