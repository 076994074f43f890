#!/bin/bash
# Runs micromamba, which the first call takes from conda-forge unless it is installed.
set -euo pipefail

if ! command -v micromamba >/dev/null; then
  folder=$HOME/.cache/quern-dev/micromamba
  if [[ ! -x $folder/bin/micromamba ]]; then
    mkdir -p "$folder"
    curl --fail --silent --show-error --location --output "$folder/package.tar.bz2" \
      https://conda.anaconda.org/conda-forge/linux-64/micromamba-2.0.5-0.tar.bz2
    sha256sum --check --quiet \
      <<<"bfc2e3a414d651af7508c49998a12b5cf3c7029d56c5ef37c9a3248cd7faef78  $folder/package.tar.bz2"
    tar -xjf "$folder/package.tar.bz2" -C "$folder" bin/micromamba
  fi
  PATH=$folder/bin:$PATH
fi
exec micromamba "$@"
