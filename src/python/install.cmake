# What the Python package carries beside its modules. A wheel cannot hold symbolic links, so the
# library's one file has its soname.
set(KERATIN_WHEEL_EXTRAS "" CACHE PATH "A folder of further files for the Python package")
set_target_properties(keratin PROPERTIES VERSION 0)
install(TARGETS keratin_cli)
install(TARGETS keratin LIBRARY NAMELINK_SKIP)
install(TARGETS keratin_oiio keratin_slangc DESTINATION ${CMAKE_INSTALL_LIBDIR}/keratin)
if(KERATIN_WHEEL_EXTRAS)
  install(DIRECTORY ${KERATIN_WHEEL_EXTRAS}/ DESTINATION .)
endif()
