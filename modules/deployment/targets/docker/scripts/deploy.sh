#!/bin/sh
set -eu
name=$HAME_DEPLOYMENT

case $1 in
  start)
    docker build --tag "$name" . >&2
    set --
    # By name alone, so that no value is in a command line.
    for variable in $HAME_VARIABLES; do
      set -- "$@" --env "$variable"
    done
    [ -z "${HAME_OPTION_GPUS-}" ] || set -- "$@" --gpus "$HAME_OPTION_GPUS"
    [ -z "${HAME_OPTION_MEMORY-}" ] || set -- "$@" --memory "$HAME_OPTION_MEMORY"
    docker run --detach --name "$name" --restart unless-stopped --cap-drop ALL \
      --security-opt no-new-privileges --publish "127.0.0.1:$HAME_PORT:8080" \
      --env HOST=0.0.0.0 --env PORT=8080 "$@" "$name" >&2
    echo "http://127.0.0.1:$HAME_PORT"
    ;;
  check) docker info >/dev/null ;;
  status) [ "$(docker inspect --format '{{.State.Status}}' "$name")" = running ] ;;
  logs) docker logs --tail 2000 "$name" 2>&1 ;;
  stop)
    container=$(docker ps --all --quiet --filter "name=^$name\$")
    [ -z "$container" ] || { docker stop "$name" && docker rm "$name"; } >&2
    ;;
esac
