cmake_minimum_required(VERSION 3.16)
project(keratin VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "A physically based path tracer for hair and surfaces")

option(KERATIN_TESTS "Build the tests, which need Criterion" ON)
option(KERATIN_WERROR "Treat warnings as errors" OFF)
option(KERATIN_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(KERATIN_SANITIZE_THREADS "Build with the thread sanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(embree REQUIRED)
# Debian's CMake package for OpenImageIO asks for OpenCV's headers; pkg-config does not.
find_package(PkgConfig REQUIRED)
pkg_check_modules(OIIO REQUIRED IMPORTED_TARGET OpenImageIO)
pkg_check_modules(OCIO REQUIRED IMPORTED_TARGET OpenColorIO)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpdemux)
pkg_check_modules(TINYOBJ REQUIRED IMPORTED_TARGET tinyobjloader)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(XML REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(MINPACK REQUIRED IMPORTED_TARGET cminpack)
pkg_check_modules(POPT REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(TINYGLTF REQUIRED IMPORTED_TARGET tinygltf)
# OpenSubdiv's CMake package also asks for its GPU library, and so for OpenGL.
find_library(OSD_LIBRARY osdCPU REQUIRED)

# Without contraction or fast-math, a result does not depend on what the optimiser inlined.
add_compile_options(-fno-math-errno -ffp-contract=off -fno-strict-aliasing -Wall -Wextra -Wshadow
                    -Wvla $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
add_compile_definitions(_GNU_SOURCE KR_VERSION="${PROJECT_VERSION}")
if(KERATIN_WERROR)
  add_compile_options(-Werror)
endif()
if(KERATIN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # Line numbers are all that a report needs, and full debug information is slow to compile.
  add_compile_options(${sanitizers} -fno-omit-frame-pointer -g1 -DKR_SANITIZED)
  add_link_options(${sanitizers})
endif()

# Compiles those of a target's sources that are named *_simd.c again, for each of the newer
# instruction sets of src/base/isa.h, and adds the copies to the target.
function(keratin_add_simd_copies target)
  list(FILTER ARGN INCLUDE REGEX "_simd\\.c$")
  # Compilers warn that each instruction set passes wide vectors in its own way. That does no harm,
  # since a function that takes them is called only by code for the same instruction set.
  set(options -Wno-psabi)
  # Checking the scope of every temporary packet keeps them all in memory, which makes these files
  # several times slower to compile and to run.
  if(KERATIN_SANITIZE)
    list(APPEND options -fno-sanitize-address-use-after-scope)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${options}")
  if(NOT ARGN OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    return()
  endif()
  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mtune=haswell)
  set(avx512 ${avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl -mtune=skylake-avx512
      -mprefer-vector-width=512)
  foreach(isa avx2 avx512)
    set(copies ${target}_${isa})
    add_library(${copies} OBJECT ${ARGN})
    target_include_directories(${copies} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_include_directories(${copies} SYSTEM PRIVATE ${EMBREE_INCLUDE_DIRS})
    target_compile_definitions(${copies} PRIVATE KR_ISA=${isa}
                               $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_compile_options(${copies} PRIVATE ${${isa}})
    # clang-tidy reads the exported commands, and need not check a file three times.
    set_target_properties(${copies} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${copies}>)
  endforeach()
endfunction()

add_subdirectory(src)

if(KERATIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The keratin project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core) # for the labels of contact sheets
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, slurm-client")
include(CPack)
