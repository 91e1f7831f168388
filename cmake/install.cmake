# What `cmake --install` puts in place. The folders are fixed, since the command and the library
# look for modules in ../lib/howdah. tools/package adds the libraries of others.
#
#   runtime   the command and its modules
#   lzo       the one module that brings in the GPL
#   library   libhowdah.so, its headers and the CMake package
include(CMakePackageConfigHelpers)

install(TARGETS howdah RUNTIME DESTINATION bin COMPONENT runtime)

get_target_property(modules howdah_modules MANUALLY_ADDED_DEPENDENCIES)
if(modules)
  foreach(module ${modules})
    set(component runtime)
    if(module STREQUAL howdah_module_lzo)
      set(component lzo)
    endif()
    install(TARGETS ${module} LIBRARY DESTINATION lib/howdah COMPONENT ${component})
  endforeach()
endif()

# The shared library is linked from the objects of the command, so nothing is compiled twice.
find_program(HOWDAH_PYTHON python3 REQUIRED)
set(export_api ${CMAKE_CURRENT_LIST_DIR}/export_api.py)
file(GLOB public_headers CONFIGURE_DEPENDS include/howdah/*.h)
set(exported_layers "")
foreach(layer base net hadoop store connection rows ops)
  set(archive ${PROJECT_BINARY_DIR}/exported/lib${layer}.a)
  add_custom_command(
    OUTPUT ${archive}
    COMMAND ${HOWDAH_PYTHON} ${export_api} $<TARGET_FILE:howdah_${layer}> ${archive} ${public_headers}
    DEPENDS howdah_${layer} ${export_api} ${public_headers}
    VERBATIM)
  list(APPEND exported_layers ${archive})
endforeach()

file(CONFIGURE OUTPUT exported/empty.cc CONTENT "")
file(CONFIGURE OUTPUT exported/symbols.map CONTENT "{ global: _ZN6howdah*; _ZNK6howdah*; local: *; };")
add_library(howdah_shared SHARED ${PROJECT_BINARY_DIR}/exported/empty.cc ${exported_layers})
set_target_properties(howdah_shared PROPERTIES
  OUTPUT_NAME howdah
  SOVERSION ${PROJECT_VERSION} # Any release may change the options' structs.
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# howdah_ops adds no code here, only the libraries that the layers need.
target_link_libraries(howdah_shared PRIVATE
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,${exported_layers}>" $<LINK_ONLY:howdah_ops>)
# Never unloaded: its threads and its modules outlive any one caller.
target_link_options(howdah_shared PRIVATE LINKER:-z,defs,-z,nodelete,-Bsymbolic
  LINKER:--version-script=${PROJECT_BINARY_DIR}/exported/symbols.map)
add_dependencies(howdah_shared howdah_modules)

configure_file(cmake/howdahConfig.cmake.in exported/howdahConfig.cmake @ONLY)
write_basic_package_version_file(exported/howdahConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS howdah_shared LIBRARY DESTINATION lib COMPONENT library)
install(DIRECTORY include/howdah DESTINATION include COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/exported/howdahConfig.cmake
              ${PROJECT_BINARY_DIR}/exported/howdahConfigVersion.cmake
        DESTINATION lib/cmake/howdah COMPONENT library)
