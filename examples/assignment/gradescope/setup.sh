#!/bin/sh
# Gradescope runs this once, to build its image. Zip it with run_autograder, the folder of cases,
# and the .deb from `make dist`.
set -e
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /autograder/source/rvbox_*.deb
