# shellcheck shell=sh disable=SC2154
# The first thing to run in a sandbox or container. The lines put before it set the program's environment, "$@", and
# elenchos_news (a folder in which to say whether the program starts), elenchos_program, elenchos_init,
# elenchos_daemon and elenchos_linger (in seconds).

refuse() {
  : >"$elenchos_news/$1"
  exit 127
}

case $elenchos_program in
  */*)
    [ -e "$elenchos_program" ] || refuse missing
    { [ -f "$elenchos_program" ] && [ -x "$elenchos_program" ]; } || refuse denied
    ;;
  *) command -v -- "$elenchos_program" >/dev/null || refuse missing ;;
esac
: >"$elenchos_news/started"
[ "$elenchos_init" = true ] || exec "$@"

# A container's first process gets only the signals that it asks for, and all the others end with it.
trap 'kill -s TERM -- -1 2>/dev/null; wait; exit 143' TERM
exec 3<&0
(exec "$@" <&3 3<&-) &
wait "$!" 2>/dev/null
code=$?
while [ "$((elenchos_linger -= 1))" -ge 0 ] && kill -s 0 -- -1 2>/dev/null; do
  sleep 1 &
  wait "$!"
done
[ "$code" = 0 ] || exit "$code"
while [ "$elenchos_daemon" = true ] && kill -s 0 -- -1 2>/dev/null; do
  sleep 1 &
  wait "$!"
done
