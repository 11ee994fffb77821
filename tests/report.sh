#!/usr/bin/env bash
# Works a report's controls in headless Chromium: tests/report.sh PROGRAM
set -euo pipefail
program=$(realpath "$1") tests=$(realpath "$(dirname "$0")") folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

echo '{"type": "karis"}' >'<img src=x>.json'
"$program" assess "$tests/goldens/hair_chiang.json" --material 'm=<img src=x>.json' --report . \
    --quiet >/dev/null
{
    cat index.html
    echo '<script>'
    cat "$tests/report.js"
    echo '</script>'
} >tried.html
# Virtual time does not wait for the page's decompression, so a screenshot buys it real time.
timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --user-data-dir=profile --timeout=8000 --screenshot=page.png --enable-logging=stderr \
    "file://$folder/tried.html" >log 2>&1
grep -o 'The report [^"]*' log || cat log
grep -q 'The report passed' log
