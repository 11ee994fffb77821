#!/usr/bin/env bash
# Builds, in out/, a wheel that needs no other library, and a Blender extension that holds it.
# `./run wheel` runs this with pip, auditwheel and patchelf on the PATH.
#
# Debian's OpenImageIO depends on libraries that are under the GPL. So the wheel gets the one that
# OpenImageIO's makers publish on PyPI, whose headers are in their source archive.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/wheel
oiio_version=3.1.20.0

# Every library that the wheel may bundle, with the Debian package that has its licence. None is
# under the GPL, apart from GCC's libgomp, whose runtime exception lets any program carry it. Check
# the licence of any that you add.
declare -A bundled=(
    [libcjson]=libcjson1 [libcminpack]=libcminpack1 [libembree3]=libembree-dev
    [libembree4]=libembree-dev [libicudata]=libicu-dev [libicuuc]=libicu-dev
    [libImath]=libimath-dev [liblcms2]=liblcms2-2 [liblzma]=liblzma5
    [libOpenColorIO]=libopencolorio-dev [libpng16]=libpng-dev [libpopt]=libpopt0
    [libpystring]=libpystring0 [libsharpyuv]=libwebp-dev [libtbb]=libtbb12
    [libtinyobjloader]=libtinyobjloader-dev [libwebp]=libwebp-dev [libwebpdemux]=libwebp-dev
    [libxml2]=libxml2-dev [libxxhash]=libxxhash0 [libyaml]=libyaml-cpp-dev
    [libgomp]=libgomp1 [libosdCPU]=libosd-dev [libstb]=libstb0 [libtinygltf]=libtinygltf-dev
    [libOpenImageIO]="" [libOpenImageIO_Util]=""
)

# Lays out OpenImageIO's libraries and headers in the folder $1, for pkg-config.
set_up_oiio() {
    local major minor patch tweak headers=$1/include/OpenImageIO
    IFS=. read -r major minor patch tweak <<<"$oiio_version"
    mkdir -p "$1"
    pip download --quiet --no-deps --dest "$1" --only-binary :all: "OpenImageIO==$oiio_version"
    pip download --quiet --no-deps --dest "$1" --no-binary OpenImageIO "OpenImageIO==$oiio_version"
    python -m zipfile --extract "$1"/*.whl "$1"
    tar -xzf "$1"/*.tar.gz -C "$1" --strip-components 2 --wildcards '*/src/include'
    ln -sfn /usr/include/fmt "$headers/detail/fmt"
    sed -e "s/@PROJECT_VERSION_MAJOR@/$major/; s/@PROJECT_VERSION_MINOR@/$minor/" \
        -e "s/@PROJECT_VERSION_PATCH@/$patch/; s/@PROJECT_VERSION_TWEAK@/$tweak/" \
        -e "s/@PROJECT_VERSION_RELEASE_TYPE@//; s/@PROJ_NAMESPACE@/OpenImageIO/g" \
        -e "s/@PROJ_VERSION_NAMESPACE@/v${major}_$minor/g; s/@CMAKE_CXX_STANDARD@/17/" \
        -e "s/@Imath_VERSION_M[A-Z]*@/3/; s/#cmakedefine01 \(.*\)/#define \1 0/" \
        "$headers/oiioversion.h.in" >"$headers/oiioversion.h"
    local library
    for library in "$1"/OpenImageIO/lib/*.so.*; do
        ln -sf "$library" "${library%.so.*}.so"
    done
    cat >"$1/OpenImageIO.pc" <<PC
Name: OpenImageIO
Description: OpenImageIO from PyPI
Version: $oiio_version
Cflags: -I$1/include
Libs: -L$1/OpenImageIO/lib -lOpenImageIO -lOpenImageIO_Util
PC
}

# Gathers, in the folder $1, the font of contact sheets and the licences of all that is bundled.
gather_extras() {
    local licenses=$1/share/keratin/licenses package
    mkdir -p "$licenses" "$1/lib/keratin"
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf "$1/lib/keratin"
    for package in "${bundled[@]}" fonts-dejavu-core libfmt-dev; do
        [[ ! -f /usr/share/doc/$package/copyright ]] ||
            cp "/usr/share/doc/$package/copyright" "$licenses/${package%-dev}.txt"
    done
    cp /usr/share/common-licenses/Apache-2.0 "$licenses"
    cat "$oiio"/*.dist-info/licenses/*.md >"$licenses/OpenImageIO.txt"
}

# Refuses the unpacked wheel in the folder $1 if it bundles a library that is not listed above.
check_bundled() {
    local library name
    for library in "$1"/keratin.libs/*; do
        name=$(basename "$library")
        [[ -v bundled[${name%%-*}] ]] || { echo "$name may not be bundled" >&2 && exit 1; }
    done
}

# Blender has an Embree, an OpenImageIO and an OpenSubdiv of its own, and the dynamic linker would bind keratin's
# calls to those. So the bundled copies' symbols get a prefix, in the unpacked wheel $1.
rename_symbols() {
    local files=("$1"/keratin.libs/lib{embree,OpenImageIO,osdCPU}* "$1"/keratin/lib/{libkeratin,keratin/oiio}*)
    local file
    nm --dynamic --defined-only --format=just-symbols "${files[@]}" |
        grep -E '^rtc[A-Z]|OpenImageIO|OpenSubdiv' | grep -v ':$' | sort -u | sed 's/.*/& keratin_&/' >"$work/symbols"
    for file in "${files[@]}"; do
        patchelf --rename-dynamic-symbols "$work/symbols" "$file"
    done
}

# Packs the wheel $1 as a Blender extension.
pack_extension() {
    local name version folder=$work/extension
    name=$(basename "$1")
    version=$(cut -d- -f2 <<<"$name")
    mkdir -p "$folder/wheels"
    cp "$1" "$folder/wheels"
    cp src/python/extension/__init__.py "$folder"
    sed "s/@VERSION@/$version/; s/@WHEEL@/$name/" src/python/extension/blender_manifest.toml \
        >"$folder/blender_manifest.toml"
    (cd "$folder" && python -m zipfile --create "$OLDPWD/out/keratin-$version-blender.zip" ./*)
}

oiio=$work/oiio-$oiio_version
[[ -f $oiio/OpenImageIO.pc ]] || set_up_oiio "$oiio"
rm -rf "$work"/{extras,plain,repaired,unpacked,extension} out/keratin-*.whl out/keratin-*-blender.zip
mkdir -p out
gather_extras "$work/extras"
PKG_CONFIG_PATH=$oiio CMAKE_BUILD_PARALLEL_LEVEL=$(nproc) pip wheel --quiet --no-deps . \
    --wheel-dir "$work/plain" --config-settings build-dir="$work/cmake" \
    --config-settings cmake.define.KERATIN_WHEEL_EXTRAS="$work/extras"
LD_LIBRARY_PATH=$oiio/OpenImageIO/lib auditwheel repair --zip-compression-level 0 \
    --wheel-dir "$work/repaired" "$work"/plain/*.whl 2>"$work/auditwheel.log" ||
    { cat "$work/auditwheel.log" >&2 && exit 1; }
wheel unpack --dest "$work/unpacked" "$work"/repaired/*.whl >/dev/null
check_bundled "$work"/unpacked/*
rename_symbols "$work"/unpacked/*
wheel pack --dest-dir out "$work"/unpacked/* >/dev/null
pack_extension out/keratin-*.whl
ls out/keratin-*.whl out/keratin-*-blender.zip
