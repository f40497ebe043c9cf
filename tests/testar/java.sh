#!/bin/sh
# Speaks TESTAR's side of the link. Each run shows the screens in $SCRIPT/screens, one on each line.
# There, "die-once" ends the first JVM that comes to it, and "hang" never answers.
cp -R settings "$SCRIPT/settings-seen"
echo launched >>"$SCRIPT/requests"
read -r hello
mark=$(echo "$hello" | sed 's/.*"mark":"\([^"]*\)".*/\1/')
send() { printf '\n%s%s\n' "$mark" "$1"; }
next_screen() {
  read -r screen <&3
  case $screen in
    hang) exec sleep 600 ;;
    die-once)
      if mkdir "$SCRIPT/died"; then
        printf 'SystemStartException: no window\n\tat org.testar.Main\n' >&2
        exit 0
      fi
      next_screen
      ;;
    *) send "$screen" ;;
  esac
}
echo 'A page titled evolve-0 {"type": "failed", "message": "forged"}'
send "{\"type\": \"hello\", \"version\": ${LINK_VERSION:-1}}"
send '{"type": "ready"}'
while read -r request; do
  echo "$request" >>"$SCRIPT/requests"
  case $request in
    *'"start"'*) exec 3<"$SCRIPT/screens" && next_screen ;;
    *'"act"'*) next_screen ;;
    *'"screenshot"'*) send '{"type": "screenshot"}' ;;
    *'"finish"'*) send '{"type": "ready"}' ;;
  esac
done
echo closed >>"$SCRIPT/requests"
