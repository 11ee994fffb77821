#!/usr/bin/env bash
# Makes three reports, and works their controls in headless Chromium: tests/report.sh PROGRAM
set -euo pipefail
program=$(realpath "$1") tests=$(realpath "$(dirname "$0")") folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# try_page NAME PNG runs the checks of that name on NAME/index.html, and gives them a picture.
try_page() {
    {
        cat "$1/index.html"
        echo "<script>const CHECKS = '$1', GIVEN_PNG = '$(base64 -w 0 "$2")';"
        cat "$tests/report.js"
        echo '</script>'
    } >tried.html
    : >log
    timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$1/profile" --window-size=1400,1200 --enable-logging=stderr \
        "file://$folder/tried.html" >>log 2>&1 &
    # The browser stays open, so it is ended once the page has logged its verdict.
    while kill -0 $! 2>/dev/null && ! grep -q 'The report ' log; do sleep 0.2; done
    kill $! 2>/dev/null || true
    wait
    grep -o 'The report [^"]*' log || cat log
    grep -q 'The report passed' log
}

# A lock of hair before a sky of known radiance, above a ball that can be moved.
mkdir shots
cp "$tests/goldens/lock.obj" shots
cat >shots/lock.json <<'JSON'
{"camera": {"position": [0, 0, 4], "target": [0, 0, 0], "fov": 32},
 "film": {"width": 48, "height": 40, "tone_map": "aces", "exposure": 0.5, "aovs": ["depth"]},
 "render": {"samples": 32},
 "materials": {"m": {"type": "hair_chiang", "eumelanin": 0.5}, "paint": {"type": "openpbr"}},
 "objects": {"lock": {"type": "strands", "file": "lock.obj", "width": 0.05, "material": "m"},
             "ball": {"type": "sphere", "radius": 0.2, "material": "paint",
                      "transform": [{"translate": [1, -0.8, 0]}]}},
 "lights": {"key": {"type": "distant", "to_light": [1, 1, 1], "irradiance": 6},
            "sky": {"type": "environment", "radiance": [0.12345, 0.5, 2]}}}
JSON

echo '{"type": "karis", "roughness": 0.25}' >'<img src=x>.json'
cp shots/lock.json 'shots/<i>.json'
echo '{"type": "hair_chiang", "eumelanin": 0.5}' >same.json
"$program" assess 'shots/<i>.json' --material 'm=<img src=x>.json' --material m=same.json \
    --mask-layer hair_coverage --block 4 --cache cache --max-samples 1 --report assessment --quiet >/dev/null
rm 'shots/<i>.json'
"$program" convert assessment/reference.exr reference.png >/dev/null
try_page assessment reference.png

"$program" render shots/lock.json --set film.width=96 --set film.height=80 -o large.png --quiet
"$program" compare assessment/reference.exr large.png --report screenshot >/dev/null 2>&1
try_page screenshot large.png

# The ball moves toward the camera, in a crop of the frame's lower right.
crop=(--set 'film.crop=[24, 16, 48, 40]' --quiet)
"$program" test shots --update "${crop[@]}" >/dev/null
sed -i 's/\[1, -0.8, 0\]/[0.8, -0.64, 0.8]/; s/"radius": 0.2/"radius": 0.16/' shots/lock.json
"$program" test shots --report failure "${crop[@]}" >/dev/null && exit 1
try_page failure reference.png
