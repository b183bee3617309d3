#!/bin/sh
# Installs a browser for the tests of the pages, unless there is one already.
set -eu
# shellcheck source=deploy/tools.sh
. "$(dirname "$0")/tools.sh"

found() {
    for browser in chromium-headless-shell chromium chromium-browser google-chrome google-chrome-stable \
        /Applications/Chromium.app/Contents/MacOS/Chromium '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
        has "$browser" && return
    done
    return 1
}

found && exit 0
with_apt chromium-headless-shell && found && exit 0
with_apt chromium && found && exit 0
with_brew --cask google-chrome && found && exit 0

echo "Could not install Chromium: that takes apt-get with root rights, or Homebrew." >&2
echo "Install Chromium or Chrome another way, and put it on the PATH." >&2
exit 1
