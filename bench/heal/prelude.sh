# shellcheck shell=sh
# What tasks are set up and checked with. A failure says what is there, never what should be.

lines() { printf '%s\n' "$@"; }

fail() {
  echo "$1"
  exit 1
}

exists() { [ -e "$1" ] || fail "$1 does not exist"; }

gone() { [ ! -e "$1" ] || fail "$1 still exists"; }

# holds FILE LINE...
holds() {
  file=$1
  shift
  exists "$file"
  [ -s "$file" ] || fail "$file is empty"
  [ "$(cat "$file")" = "$(lines "$@")" ] || fail "$file is wrong. It holds: $(head -c 80 "$file")"
}
