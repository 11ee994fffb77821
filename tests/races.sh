#!/usr/bin/env bash
# Puts a program that has the thread sanitizer through all that it does on several threads:
# tests/races.sh PROGRAM
set -euo pipefail
program=$(realpath "$1") goldens=$(realpath "$(dirname "$0")/goldens") folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
ldd "$program" | grep libtsan >/dev/null || { echo "races.sh: $1 has no thread sanitizer" >&2 && exit 1; }

# The sanitizer cannot see how Embree's own threads wait for each other, so it would blame them. On
# one core Embree starts none, while ours still run, and a race needs no true overlap to be found.
# Older sanitizers also need addresses that are not randomised. They can misjudge the bounds of
# thread-local storage in a library that dlopen loaded, so their tracking of it is turned off.
export TSAN_OPTIONS="halt_on_error=1 exitcode=66 intercept_tls_get_addr=0"
core=$(grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
keratin=(taskset -c "$core" setarch -R "$program")
scene=$goldens/hair_chiang.json
render=("${keratin[@]}" render --threads 4 --quiet)

for each in "$goldens"/*.json; do
    grep -q '"plugin"' "$each" || "${render[@]}" "$each" --samples 2 -o a.exr
done

layers='film.aovs=["hair_lobes", "lights", "depth", "albedo", "shadow_strands"]'
"${render[@]}" "$scene" --set "$layers" --noise-target 0.1 --samples 64 --part 1/2 -o a.exr \
    --checkpoint first --checkpoint-interval 0
"${render[@]}" "$scene" --frames 1-2 --samples 4 -o 'f#.exr' --set film.aovs=variance \
    --set 'objects.fur={"type": "groom", "surface": "floor", "strands": 5000, "width": 0.002}' \
    --set 'animation={"objects.lock.transform": {"keys": [[1, {"rotate_y": 0}], [2, {"rotate_y": 9}]]}}'
"${keratin[@]}" compare f1.exr f2.exr --threads 4 >/dev/null

# The image module loads in the background while the scene's texture needs it, and during an exit.
"${render[@]}" "$scene" --samples 1 -o a.jpg \
    --set "lights.map={\"type\": \"environment\", \"radiance\": {\"file\": \"$folder/f1.exr\"}}"
"${render[@]}" "$scene" -o a.exr --set objects.lock.material=absent 2>/dev/null || (($? == 2))

# The threads race to read a UDIM tile.
cp f1.exr tile.1001.exr
"${render[@]}" "$scene" --samples 1 -o a.exr --set objects.floor.material=tiled \
    --set "materials.tiled={\"type\": \"openpbr\", \"base_color\": {\"file\": \"$folder/tile.<UDIM>.exr\"}}"

status=0
"${render[@]}" "$scene" --samples 1000000 -o a.exr --checkpoint second --checkpoint-interval 0.1 &
until [[ -e second ]] || ! kill -0 $!; do sleep 0.1; done
kill -TERM $!
wait $! || status=$?
((status == 143)) || exit 1
"${render[@]}" "$scene" --samples 1000000 -o a.exr --checkpoint second --time-limit 0.5
echo "The thread sanitizer found no race."
