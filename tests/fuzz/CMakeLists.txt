# Needs Clang. run.sh builds it.
option(KERATIN_FUZZ "Build the core for libFuzzer" OFF)
add_executable(fuzz EXCLUDE_FROM_ALL fuzz.c)
target_link_libraries(fuzz PRIVATE keratin_core)
if(KERATIN_FUZZ)
  target_compile_options(keratin_core PRIVATE -fsanitize=fuzzer-no-link)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
