#!/usr/bin/env bash
# Checks the architecture of the source folder $1: a folder includes only from those before it, the
# program only the public API, and each outside library is used in one place.
set -euo pipefail
cd "$1"

layers=(base math schema slang image geometry bsdf scene import world accel light guiding film volume integrator render lab api)
failed=0

# forbid WHY GREP_ARGUMENT...
forbid() {
    if grep -rnE "${@:2}"; then
        echo "^ $1"
        failed=1
    fi
}

for folder in */; do
    [[ " ${layers[*]} cli python " == *" ${folder%/} "* ]] || { echo "$folder has no layer" && failed=1; }
done
for i in "${!layers[@]}"; do
    later=$(printf '%s|' "${layers[@]:i+1}")cli
    [[ ! -d ${layers[i]} ]] || forbid "includes a later layer" "#include [\"<]($later)/" "${layers[i]}"
done
forbid "the program may use only the public API" "#include [\"<]($(printf '%s|' "${layers[@]}")\.\.)/" cli
forbid "includes by a relative path" '#include "\.\./' .
forbid "Embree belongs in accel" '#include <embree|accel/embree\.h' . --exclude-dir=accel
forbid "OpenImageIO belongs in its module" '#include <OpenImageIO|oiio_module/common\.h' . \
    --exclude-dir=oiio_module
forbid "OpenColorIO belongs in its shim" '#include <OpenColorIO' . --exclude=ocio.cpp \
    --exclude=ocio_common.h
forbid "tinyobjloader belongs in its shim" '#include <tiny_obj' . --exclude=tinyobj.cpp
forbid "JSON belongs in the importer, and not in the typed scene or what is made from it" \
    'cJSON|kr_json_|kr_reader|kr_document' scene world accel light guiding volume integrator
cc -fsyntax-only -I. -I../include scene/validate.c || # cJSON's folder is not on this path
    { echo "^ the typed scene must not include cJSON, even through another header" && failed=1; }
forbid "the library never prints or exits" '\b(printf|puts|perror|exit|abort)\(|\bstd(err|out)\b' . \
    --exclude-dir=cli --exclude-dir=python --exclude-dir=driver --exclude='generate*'
exit $failed
