#!/usr/bin/env bash
# Fuzzes each parser under the sanitizers: tests/fuzz/run.sh [SECONDS [EXTENSION...]]
# Needs Clang with libFuzzer. Findings are left in build/fuzz/EXTENSION.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD seconds=${1:-600} extensions=("${@:2}")
((${#extensions[@]})) || extensions=(abc hair tfx data txt obj ply mtl json mtlx cube gltf glb reply)

CC=clang CXX=clang++ cmake -S . -B build/fuzz --log-level=WARNING -DKERATIN_FUZZ=ON \
    -DKERATIN_SANITIZE=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo
cmake --build build/fuzz --parallel "$(nproc)" --target fuzz

for extension in "${extensions[@]}"; do
    mkdir -p "$root/build/fuzz/$extension/corpus"
    cd "$root/build/fuzz/$extension"
    find "$root/tests" -name "*.$extension" ! -name CMakeLists.txt -exec cp {} corpus \;
    cp "$root"/tests/fuzz/seeds/{creases.obj,rig.glb} . # the JSON seeds name these
    KERATIN_FUZZ=$extension ../tests/fuzz/fuzz corpus -max_total_time="$seconds" -timeout=25 \
        -malloc_limit_mb=1024 -print_final_stats=1
done
