#!/bin/sh
# Runs a command, with no capabilities, as the user who owns the folder mounted at /data. So the
# command can read that user's private files, and what it writes belongs to that user.
set -eu

# A caller who passed --user has already chosen.
[ "$(id --user)" = 0 ] || exec "$@"
export HOME=/tmp
exec setpriv --reuid "$(stat --format %u /data)" --regid "$(stat --format %g /data)" \
    --clear-groups --bounding-set -all --inh-caps -all -- "$@"
