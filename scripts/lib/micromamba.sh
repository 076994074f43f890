#!/bin/bash
# Runs micromamba, which the first call takes from conda-forge unless it is installed.
set -euo pipefail

if ! command -v micromamba >/dev/null; then
  folder=$HOME/.cache/quern-dev/micromamba
  if [[ ! -x $folder/bin/micromamba ]]; then
    mkdir -p "$folder"
    curl --fail --silent --show-error --location \
      https://conda.anaconda.org/conda-forge/linux-64/micromamba-2.0.5-0.tar.bz2 |
      tar -xjC "$folder" bin/micromamba
  fi
  PATH=$folder/bin:$PATH
fi
exec micromamba "$@"
