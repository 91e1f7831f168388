# A program that may load modules depends on this.
add_custom_target(howdah_modules)

# howdah_module(NAME)
#
# Makes the module NAME (see src/base/module.h), as the target howdah_module_NAME, from every .cc
# file below the current folder. With -DHOWDAH_MODULE_<NAME>=OFF it ends the calling file instead,
# so look for the module's libraries after it:
#
#   howdah_module(http)
#   find_package(CURL REQUIRED)
#   target_link_libraries(howdah_module_http PRIVATE howdah_net CURL::libcurl)
macro(howdah_module name)
  string(TOUPPER HOWDAH_MODULE_${name} switch)
  option(${switch} "Build the ${name} module" ON)
  if(NOT ${switch})
    return()
  endif()
  file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS *.cc)
  add_library(howdah_module_${name} MODULE ${module_sources})
  set_target_properties(howdah_module_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME howdah-${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/howdah)
  target_link_libraries(howdah_module_${name} PRIVATE howdah_base)
  # It takes no symbol from its host, and offers only its entry.
  target_link_options(howdah_module_${name} PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL)
  add_dependencies(howdah_modules howdah_module_${name})
endmacro()
