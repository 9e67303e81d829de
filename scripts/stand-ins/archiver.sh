#!/bin/sh
# Stands in for `ar` and `lib` where nothing is linked: it makes the archive an empty file.
for word in "$@"; do
    case $word in *.a | *.lib) touch "${word#-out:}" ;; esac
done
