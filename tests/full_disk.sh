#!/usr/bin/env bash
# Fills a real file system under a render: tests/full_disk.sh PROGRAM. It needs root, for a small
# tmpfs that only this script can see.
set -euo pipefail
[[ ${1:-} == --inside ]] || exec unshare --mount bash "$0" --inside "$(realpath "$1")"
program=$2 scene=$(realpath "$(dirname "$0")/goldens/hair_chiang.json") folder=$(mktemp -d)
trap 'cd /; umount "$folder/disk"; rm -rf "$folder"' EXIT
mkdir "$folder/disk"
mount -t tmpfs -o size=1m tmpfs "$folder/disk"
cd "$folder/disk"

# refused FILE ARGUMENT...: the program must fail with 3, name the file, and change nothing.
refused() {
    local status=0
    "$program" "${@:2}" 2>../errors || status=$?
    if ((status != 3)) || ! grep -q "$1: cannot write: No space left" ../errors ||
        ! diff <(cksum ./* && ls -A) ../before; then
        echo "full_disk.sh: status $status from ${*:2}: $(cat ../errors)" >&2
        exit 1
    fi
}

render=(render "$scene" --set film.width=96 --set film.height=96 --set film.aovs=null --samples 1)
"$program" "${render[@]}" --quiet -o a.exr -o a.png --checkpoint saved
"$program" "${render[@]}" --quiet -o ../part.exr --part 1/1

# With no room at all it is found before rendering; with one page, only when writing.
for room in 0 4096; do
    cat /dev/zero >filler 2>/dev/null || truncate --size="-$room" filler
    (cksum ./* && ls -A) >../before
    refused a.exr "${render[@]}" --samples $((room ? 2 : 1000000)) -o a.exr
    refused a.png "${render[@]}" --samples 2 -o a.png
    refused saved "${render[@]}" --samples 1000000 -o ../b.exr --checkpoint saved --checkpoint-interval 0.1
    refused a.exr merge ../part.exr -o a.exr
done
echo "A full disk gives status 3 and the file's name, and the earlier files survive."
