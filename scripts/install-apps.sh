#!/bin/sh
# Installs the sample applications of examples/*.ron at pinned versions. Needs npm and python3.
#
#   scripts/install-apps.sh [--into DIR] [django|jsoneditor|svgedit|tiddlywiki|todomvc]...
#
# With no name it installs all five. An application that is already there is left alone.
set -eu

into="$(dirname "$0")/../examples/apps"
if [ "${1:-}" = --into ]; then
    into="${2:?--into needs a folder}"
    shift 2
fi
[ $# -gt 0 ] || set -- django jsoneditor svgedit tiddlywiki todomvc

# Each install_NAME works in an empty folder and leaves the application in ./app.

# Unpacks an npm package into ./package without running any of its scripts.
unpack() {
    tar -xzf "$(npm pack --silent "$1")"
}

install_jsoneditor() {
    unpack jsoneditor@10.4.3
    mkdir app
    mv package/dist app/
    cat >app/index.html <<'HTML'
<!doctype html>
<meta charset="utf-8">
<title>JSONEditor</title>
<link rel="stylesheet" href="dist/jsoneditor.min.css">
<script src="dist/jsoneditor.min.js"></script>
<div id="editor" style="height: 95vh"></div>
<script>
  new JSONEditor(
    document.getElementById("editor"),
    { modes: ["tree", "form", "view", "text", "code", "preview"] },
    { name: "x", n: 1, ok: true, list: [1, 2, 3], obj: { a: "b", c: null } },
  );
</script>
HTML
}

install_svgedit() {
    unpack svgedit@7.4.2
    mv package/dist/editor app
}

install_todomvc() {
    unpack todomvc@0.1.1
    mv package/examples/backbone app
}

install_tiddlywiki() {
    unpack tiddlywiki@5.4.1
    node package/tiddlywiki.js wiki --init empty
    node package/tiddlywiki.js wiki --build index
    mv wiki/output app
}

install_django() {
    mkdir -p app/site
    python3 -m venv app/venv
    app/venv/bin/python -m pip install --quiet Django==5.2.20
    app/venv/bin/python -m django startproject sample app/site
    cat >>app/site/sample/settings.py <<'PYTHON'

INSTALLED_APPS += ["django.contrib.sites", "django.contrib.flatpages", "django.contrib.redirects"]
SITE_ID = 1
ALLOWED_HOSTS = ["127.0.0.1"]
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
# Every run logs in, so the sample uses a hash that is fast and unfit for real passwords.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
PYTHON
    app/venv/bin/python app/site/manage.py migrate --verbosity 0
    app/venv/bin/python app/site/manage.py shell --verbosity 0 --command '
from django.contrib.auth.models import Group, User
from django.contrib.flatpages.models import FlatPage
User.objects.create_superuser("admin", "a@example.com", "monkey-business")
for i in range(3):
    User.objects.create_user(f"user{i}")
    Group.objects.create(name=f"group{i}")
    FlatPage.objects.create(url=f"/p{i}/", title=f"Page {i}").sites.add(1)
'
}

mkdir -p "$into"
into="$(cd "$into" && pwd)"
work="$(mktemp -d "$into/.installing-XXXXXX")"
trap 'rm -rf "$work"' EXIT

for name in "$@"; do
    case "$name" in
    django | jsoneditor | svgedit | tiddlywiki | todomvc) ;;
    *)
        echo "unknown application '$name': choose django, jsoneditor, svgedit, tiddlywiki or todomvc" >&2
        exit 2
        ;;
    esac
    if [ ! -d "$into/$name" ]; then
        mkdir "$work/$name"
        cd "$work/$name"
        "install_$name"
        mv "$work/$name/app" "$into/$name"
    fi
    echo "$name is in $into/$name"
done
