#!/bin/sh
# Hame has the supervisor itself, since that confines the service.
eval "exec $HAME_SUPERVISE \"\$1\""
