# shellcheck shell=bash
# Installs what is missing from this machine. The other scripts source this from the project's root.

has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# install WHAT DEBIAN_PACKAGES FEDORA_PACKAGES HOMEBREW_ARGUMENTS
# shellcheck disable=SC2086 # Each argument is a list of words.
install() {
  echo "Installing $1" >&2
  if has apt-get; then
    [ -n "${package_list_is_fresh:-}" ] || as_root apt-get update -qq
    package_list_is_fresh=yes
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $2 >/dev/null
  elif has dnf; then
    as_root dnf install -y -q $3
  elif has brew; then
    brew install $4
  else
    echo "error: $1 is missing, and this script knows only apt-get, dnf and brew. Install it, then try again." >&2
    exit 2
  fi
}

need_rust() {
  has cc || install "a C compiler" build-essential gcc gcc
  PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  has cargo && return
  has curl || install curl "curl ca-certificates" curl curl
  echo "Installing Rust" >&2
  curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

has_browser() {
  local name
  for name in "${ELENCHOS_BROWSER:-}" chromium-headless-shell chrome-headless-shell chromium chromium-browser \
    google-chrome google-chrome-stable microsoft-edge "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    has "$name" && return
  done
  return 1
}

need_git_and_browser() {
  has git || install git git git git
  has_browser && return
  local packages=chromium
  # Debian's headless shell starts much faster than the full browser.
  if grep -qsx ID=debian /etc/os-release; then packages="chromium-headless-shell chromium"; fi
  install Chromium "$packages fonts-dejavu-core" chromium "--cask google-chrome"
}

need_rust_linters() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
}

need_test_tools() {
  has shellcheck || install ShellCheck shellcheck ShellCheck shellcheck
  has git-lfs || install "Git LFS" git-lfs git-lfs git-lfs
  need_node_modules
  need_python_tools
  need_desktop_programs
  need_isolators
  need_database_servers
}

# The tests start servers of their own. Debian keeps the programs off the PATH.
need_database_servers() {
  { has psql && { has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; }; } ||
    install PostgreSQL postgresql "postgresql-server postgresql-contrib" postgresql
  { has mariadb-install-db && has mariadb-dump; } ||
    install MariaDB "mariadb-server-core mariadb-client" mariadb-server mariadb
}

# The tests make their own image, so no registry is needed.
need_isolators() {
  [ "$(uname)" = Linux ] || return 0
  { has bwrap && has podman && has newuidmap && PATH="$PATH:/usr/sbin" has runc; } ||
    install "bubblewrap and Podman" "bubblewrap podman uidmap runc" "bubblewrap podman shadow-utils runc" ""
}

need_node_modules() {
  has npm || install Node.js "nodejs npm" "nodejs npm" node
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund --loglevel error
}

# Real GTK and Qt programs, and a display to run them on. The tests name Debian's.
need_desktop_programs() {
  [ "$(uname)" = Linux ] || return 0
  local program
  for program in Xvfb xdotool openbox dbus-daemon mousepad featherpad chromium; do has "$program" || local is_missing=yes; done
  /usr/bin/python3 -c 'import PyQt5.QtWidgets, gi; gi.require_version("Gtk", "4.0")' 2>/dev/null || local is_missing=yes
  [ -z "${is_missing:-}" ] || install "desktop programs" \
    "xvfb xdotool openbox dbus at-spi2-core mousepad featherpad chromium python3-gi gir1.2-gtk-3.0 gir1.2-gtk-4.0 python3-pyqt5" \
    "xorg-x11-server-Xvfb xdotool openbox dbus-daemon at-spi2-core mousepad featherpad chromium python3-gobject gtk4 python3-qt5" ""
}

# need_npm_packages LIST FOLDER
need_npm_packages() {
  has npm || install Node.js "nodejs npm" "nodejs npm" node
  cmp -s "$1" "$2/$(basename "$1")" && return
  mkdir -p "$2"
  xargs npm install --prefix "$2" --save-exact --no-audit --no-fund --loglevel error <"$1" >&2
  cp "$1" "$2/"
}

need_python_tools() {
  cmp -s scripts/requirements.txt target/python/requirements.txt && return
  python3 -c 'import ensurepip, sqlite3' 2>/dev/null || install Python "python3 python3-venv" python3 python
  python3 -m venv --clear target/python
  # Few of these modules are ever imported, and compiling them all takes longer than installing them.
  target/python/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement scripts/requirements.txt
  cp scripts/requirements.txt target/python/
}
