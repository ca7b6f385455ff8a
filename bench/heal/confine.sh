#!/bin/sh
# Runs the shell command $1 with the current folder, the system's programs, and nothing else:
# no network, no other files, ten seconds, 1 GB of memory for a process, and files of 1 MB.

exec bwrap --unshare-all --cap-drop ALL --die-with-parent --new-session \
  --clearenv --setenv PATH /usr/bin:/bin --setenv HOME /work \
  --ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 \
  --ro-bind-try /etc/alternatives /etc/alternatives --dev /dev \
  --bind "$PWD" /work --chdir /work --remount-ro / \
  prlimit --as=1000000000 --fsize=1000000 timeout --signal=KILL 10 bash -c "$1" </dev/null
