# What the shell probes share. A check is a function that leaves what it saw in $out, and returns at its first miss.

# has PATTERN...: each extended regular expression matches a whole line of $out.
has() { local p; for p; do grep -qxE -- " *$p" <<<"$out" || { why="no line like '$p' in:"; return 1; }; done; }
lacks() { ! grep -qE -- "$1" <<<"$out" || { why="'$1' is not wanted in:"; return 1; }; }
is() { local want; want=$(printf '%s\n' "$@"); [[ $out == "$want" ]] || { why="want '$want', got:"; return 1; }; }

# run_checks CLIENT PREFIX: runs the probe's functions whose names have the prefix, in order.
run_checks() {
  local name passed=0 failed=0
  for name in $(sed -n "s/^$2\([a-z_]*\)().*/\1/p" "$0"); do
    why= out=
    if "$2$name"; then
      echo "ok $1.$name"; ((++passed))
    else
      echo "FAIL $1.$name: $(tr '\n' '~' <<<"$why $out" | cut -c1-700)"; ((++failed))
    fi
  done
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
