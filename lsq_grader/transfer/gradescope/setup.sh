#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
umask 022

# Gradescope's own Python is too old, and has to stay. Students' code must be able to read ours.
home=$(realpath -m ../../opt/lsq)
export DEBIAN_FRONTEND=noninteractive UV_PYTHON_INSTALL_DIR=$home/python UV_NO_CACHE=1
apt-get update -qq
apt-get install -y -qq --no-install-recommends ca-certificates libseccomp2 python3-pip
python3 -m pip install --quiet --target "$home/uv" uv
"$home/uv/bin/uv" venv --python "$(cat python-version)" "$home/environment"
cp -r packages/. "$home"/environment/lib/python*/site-packages/
"$home/uv/bin/uv" pip install --quiet --compile-bytecode --python "$home/environment" \
  --requirement requirements.txt --constraint constraints.txt

# The build fails here unless the solved notebook earns full marks, confined.
chmod o= ..
"$home/environment/bin/python" -P -m lsq_grader.transfer.gradescope .. --check
