pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

set(KERATIN_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Public grooms and meshes to test on; those tests are skipped without them")

file(GLOB sources CONFIGURE_DEPENDS unit/*.c system/*.c)
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
set(example_shader ${PROJECT_SOURCE_DIR}/docs/examples/shader.c)
add_library(example_shader MODULE ${example_shader})
target_include_directories(example_shader PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(example_shader PRIVATE m)

add_executable(example_render ${PROJECT_SOURCE_DIR}/docs/examples/render.c)
target_link_libraries(example_render PRIVATE keratin)

add_executable(example_arrays ${PROJECT_SOURCE_DIR}/docs/examples/arrays.c)
target_link_libraries(example_arrays PRIVATE keratin m)

add_library(blurring_denoiser MODULE doubles/blurring_denoiser.c)

add_library(test_support OBJECT ${support_sources} ${example_shader})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC keratin keratin_core PkgConfig::CRITERION PkgConfig::XML
                      PkgConfig::PNG PkgConfig::ZLIB)
# An Embree outside the system brings a newer libstdc++ and TBB, which must come before the system's.
target_link_options(test_support PUBLIC -L$<TARGET_FILE_DIR:embree> LINKER:--no-as-needed)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           DATA_DIR="${KERATIN_DATA}" PROGRAM="$<TARGET_FILE:keratin_cli>"
                           PLUGIN="$<TARGET_FILE:example_shader>"
                           DENOISER="$<TARGET_FILE:blurring_denoiser>")

add_executable(keratin_tests ${sources})
target_link_libraries(keratin_tests PRIVATE test_support)
keratin_add_simd_copies(keratin_tests ${sources})
add_dependencies(keratin_tests keratin_cli example_shader blurring_denoiser)

# A program with its own copy of keratin_core looks for the OpenImageIO module beside itself.
file(CREATE_LINK ../src/keratin ${CMAKE_CURRENT_BINARY_DIR}/keratin SYMBOLIC)

# One job more than there are cores keeps them busy while a test waits for the disk or a signal.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR jobs "${cores} + 1")
add_test(NAME tests COMMAND keratin_tests --color=never --jobs ${jobs})
add_test(NAME goldens COMMAND keratin_cli test ${CMAKE_CURRENT_SOURCE_DIR}/goldens --max-samples 256
         --plugin $<TARGET_FILE:example_shader> --report ${PROJECT_BINARY_DIR}/golden-failures)
# Criterion lets a sanitizer's finding pass unless that aborts. GCC's sanitizers sometimes misjudge
# the bounds of thread-local storage in a library that dlopen loaded, and then crash while they look
# for leaks, so their tracking of it is turned off.
set(sanitizer_options ASAN_OPTIONS=abort_on_error=1:intercept_tls_get_addr=0
    UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1)
set_tests_properties(tests goldens PROPERTIES TIMEOUT 2400 ENVIRONMENT "${sanitizer_options}")
add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR}/src)
if(NOT KERATIN_SANITIZE)
  add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR})
endif()

# The tests of compiled shaders need Slang, so they are apart from the others.
add_library(hair_twin MODULE EXCLUDE_FROM_ALL shaders/hair_twin.c)
target_include_directories(hair_twin PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(hair_twin PRIVATE m)
add_executable(keratin_shader_tests EXCLUDE_FROM_ALL shaders/test_shaders.c)
target_link_libraries(keratin_shader_tests PRIVATE test_support)
target_compile_definitions(keratin_shader_tests PRIVATE TWIN="$<TARGET_FILE:hair_twin>")
add_dependencies(keratin_shader_tests keratin_cli hair_twin)

add_executable(curve_types EXCLUDE_FROM_ALL bench/curve_types.c)
target_include_directories(curve_types SYSTEM PRIVATE ${EMBREE_INCLUDE_DIRS})
target_compile_definitions(curve_types PRIVATE KR_EMBREE_MAJOR=${embree_VERSION_MAJOR})
target_link_libraries(curve_types PRIVATE keratin_core embree)

add_subdirectory(fuzz)
