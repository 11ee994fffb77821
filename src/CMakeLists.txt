add_compile_options(-Wconversion)
include_directories(${PROJECT_SOURCE_DIR}/include)

# Look-up tables are computed during the build.
add_library(table_physics OBJECT math/sobol.c bsdf/openpbr/microfacet_fresnel.c bsdf/openpbr/microflakes.c
            bsdf/openpbr/microsurface.c)
target_include_directories(table_physics PUBLIC .)
foreach(name albedo fuzz inversion lattice)
  add_executable(generate_${name} bsdf/openpbr/generate_${name}.c)
  target_link_libraries(generate_${name} PRIVATE table_physics m)
  add_custom_command(OUTPUT ${name}_tables.c COMMAND generate_${name} ${name}_tables.c
                     DEPENDS generate_${name})
  list(APPEND tables ${name}_tables.c)
endforeach()

# The generators above have one thread, and would only be slowed.
if(KERATIN_SANITIZE_THREADS)
  add_compile_options(-fsanitize=thread -O1 -g1)
  add_link_options(-fsanitize=thread)
endif()

# Adds a file's text to the library, as a string of this name.
function(keratin_embed name path)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE ".." "'\\\\x\\0'," bytes ${bytes})
  file(GENERATE OUTPUT ${name}.c CONTENT "const char ${name}[] = {${bytes} 0};\n")
  set(embedded ${embedded} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c PARENT_SCOPE)
endfunction()

include(lab/report/page.cmake)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS slang/prelude.slang slang/preamble.inc slang/runtime.inc
             ${PROJECT_SOURCE_DIR}/include/keratin/plugin.h)
keratin_embed(kr_slang_prelude ${CMAKE_CURRENT_SOURCE_DIR}/slang/prelude.slang)
keratin_embed(kr_slang_preamble ${CMAKE_CURRENT_SOURCE_DIR}/slang/preamble.inc)
keratin_embed(kr_slang_runtime ${CMAKE_CURRENT_SOURCE_DIR}/slang/runtime.inc)
keratin_embed(kr_slang_plugin_header ${PROJECT_SOURCE_DIR}/include/keratin/plugin.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER sources EXCLUDE
     REGEX "/src/(api|cli)/[^/]*$|/generate_[^/]*$|/src/image/oiio_module/|/src/slang/driver/")
file(GLOB api_sources CONFIGURE_DEPENDS api/*.c)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)

# All below the public API. The tests link it, to reach what the shared library hides.
add_library(keratin_core STATIC ${sources} ${tables} ${embedded})
target_include_directories(keratin_core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(keratin_core SYSTEM PRIVATE ${EMBREE_INCLUDE_DIRS})
target_compile_definitions(keratin_core PRIVATE KR_EMBREE_MAJOR=${embree_VERSION_MAJOR})
target_link_libraries(keratin_core PUBLIC PkgConfig::CJSON Threads::Threads m
                      PRIVATE embree PkgConfig::OCIO PkgConfig::LCMS PkgConfig::PNG
                      PkgConfig::WEBP PkgConfig::TINYOBJ PkgConfig::XML
                      PkgConfig::MINPACK PkgConfig::ZLIB PkgConfig::XXHASH PkgConfig::TINYGLTF ${OSD_LIBRARY} ${CMAKE_DL_LIBS})

keratin_add_simd_copies(keratin_core ${sources})

# OpenImageIO is slow to load, so the code that calls it is a module, which image/oiio.c opens on
# first use. It lies in the folder "keratin" beside the library, both here and when installed.
set(oiio_module oiio-${PROJECT_VERSION})
file(GLOB oiio_sources CONFIGURE_DEPENDS image/oiio_module/*.cpp)
add_library(keratin_oiio MODULE ${oiio_sources})
target_link_libraries(keratin_oiio PRIVATE keratin_core PkgConfig::OIIO)
target_link_options(keratin_oiio PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(keratin_oiio PROPERTIES PREFIX "" OUTPUT_NAME ${oiio_module}
                      LIBRARY_OUTPUT_DIRECTORY keratin INSTALL_RPATH_USE_LINK_PATH ON)
set_source_files_properties(image/oiio.c PROPERTIES
                            COMPILE_DEFINITIONS KR_OIIO_MODULE="keratin/${oiio_module}.so")

# The stand-in for slangc lies in the same folder. It loads a library that has no sanitizers.
set(slang_driver slangc-${PROJECT_VERSION})
add_executable(keratin_slangc slang/driver/slangc.c)
target_link_libraries(keratin_slangc PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(keratin_slangc PRIVATE -fno-sanitize=all)
target_link_options(keratin_slangc PRIVATE -fno-sanitize=all)
set_target_properties(keratin_slangc PROPERTIES OUTPUT_NAME ${slang_driver}
                      RUNTIME_OUTPUT_DIRECTORY keratin)
set_source_files_properties(slang/toolchain.c PROPERTIES
                            COMPILE_DEFINITIONS KR_SLANG_DRIVER="keratin/${slang_driver}")

# The USD importer is part of the Python package. Any other installation has a copy of it in that same
# folder, and a build has a link.
if(SKBUILD)
  set(usd_importer ../usd/__main__.py)
else()
  set(usd_importer keratin/python/usd/__main__.py)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/keratin)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python/keratin ${CMAKE_CURRENT_BINARY_DIR}/keratin/python SYMBOLIC)
endif()
set_source_files_properties(import/usd/usd.c PROPERTIES
                            COMPILE_DEFINITIONS KR_USD_IMPORTER="${usd_importer}")

add_library(keratin SHARED ${api_sources})
target_include_directories(keratin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:include>)
target_link_libraries(keratin PRIVATE keratin_core)
add_dependencies(keratin keratin_oiio keratin_slangc)
set_target_properties(keratin PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_executable(keratin_cli ${cli_sources})
target_include_directories(keratin_cli PRIVATE .)
target_link_libraries(keratin_cli PRIVATE keratin PkgConfig::CJSON PkgConfig::POPT m)
set_target_properties(keratin_cli PROPERTIES OUTPUT_NAME keratin
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

# Side by side, as in the source, so that the scenes find the schema and the manual's links work.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/scenes ${PROJECT_SOURCE_DIR}/include
        DESTINATION ${CMAKE_INSTALL_DATADIR}/keratin REGEX "portrait/(head.obj|.*jpg)" EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION ${CMAKE_INSTALL_DATADIR}/keratin)

if(SKBUILD)
  include(python/install.cmake)
  return()
endif()

# Every installed path is relative, so the tree works under any prefix.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/keratin)
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(keratin.pc.in keratin.pc @ONLY)
write_basic_package_version_file(keratinConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS keratin_cli)
install(TARGETS keratin EXPORT keratinConfig)
install(TARGETS keratin_oiio keratin_slangc DESTINATION ${CMAKE_INSTALL_LIBDIR}/keratin)
install(DIRECTORY python/keratin/usd DESTINATION ${CMAKE_INSTALL_LIBDIR}/keratin/python
        FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
install(FILES python/keratin/_nodes.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/keratin/python)
install(EXPORT keratinConfig NAMESPACE keratin:: DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/keratinConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/keratin.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/keratin TYPE INCLUDE)

add_custom_command(OUTPUT keratin.1 keratin.bash DEPENDS keratin_cli cli/manual.sh
                   COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cli/manual.sh $<TARGET_FILE:keratin_cli>)
add_custom_target(manual ALL DEPENDS keratin.1 keratin.bash)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/keratin.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/keratin.bash RENAME keratin
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright TYPE DOC)
