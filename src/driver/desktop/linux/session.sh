#!/bin/sh
# Runs inside the sandbox, with the application's command as its arguments. Sets up a desktop and
# prints "ready ADDRESS". Then each number on standard input starts the application afresh, and
# each end of it is printed, on standard error, as "exit NUMBER STATUS".
set -eu
# shellcheck disable=SC3045 # Every shell on Linux has it.
ulimit -c 0

mkdir -p "$XDG_RUNTIME_DIR" /tmp/.X11-unix /run/xdg/gtk-3.0
chmod 700 "$XDG_RUNTIME_DIR"
cp -R /run/seed/. "$HOME"
chmod -R u+w "$HOME"
: >/tmp/.output

# Nothing that depends on the time between two actions, or keeps the application awake.
cat >/run/xdg/gtk-3.0/settings.ini <<END
[Settings]
gtk-enable-animations=false
gtk-cursor-blink=false
gtk-double-click-time=0
gtk-double-click-distance=0
gtk-overlay-scrolling=false
END
ln -s gtk-3.0 /run/xdg/gtk-4.0
cat >/run/xdg/openbox.xml <<END
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <desktops><number>1</number></desktops>
  <theme><animateIconify>no</animateIconify></theme>
  <keyboard/>
  <mouse/>
  <applications>
    <application class="*"><decor>no</decor><focus>yes</focus></application>
  </applications>
</openbox_config>
END

# Both servers write a line once they listen. An abstract socket ("local") would be seen outside
# the sandbox when the network is shared.
{
  Xvfb "$DISPLAY" -displayfd 1 -screen 0 1280x900x24 -nolisten tcp -nolisten local -noreset -r &
  dbus-daemon --session --address="$DBUS_SESSION_BUS_ADDRESS" --print-address &
} | { read -r _ && read -r _; }
openbox --sm-disable --config-file /run/xdg/openbox.xml >/dev/null 2>&1 &
address=$(dbus-send --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress)
# Starts the registry now, so that it does not pass for one of the application's processes.
dbus-send --bus="${address##* }" --print-reply --dest=org.a11y.atspi.Registry / \
  org.freedesktop.DBus.Peer.Ping >/dev/null
echo "ready $address"

group=
while read -r launch; do
  [ -z "$group" ] || kill -s KILL -- "-$group" 2>/dev/null || true
  # Started from a subshell that ends at once, so that it leaves no zombie of ours.
  # shellcheck disable=SC2016 # The inner shell expands these.
  group=$(
    setsid sh -c '("$@") >>/tmp/.output 2>&1; echo "exit $0 $?"' "$launch" "$@" </dev/null >&2 &
    echo $!
  )
done
