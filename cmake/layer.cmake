# howdah_layer(NAME [USES layer...] [LIBRARIES target...])
#
# Makes the library howdah_NAME from every .cc file below the current folder, except main.cc.
# A folder with a CMakeLists.txt of its own, such as a module's, is added and builds itself.
# src/ itself is on no include path: each layer exports a folder that holds one link to its own
# sources, so including a layer that is not among USES fails to compile.
function(howdah_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  file(GLOB_RECURSE separate CONFIGURE_DEPENDS CMakeLists.txt)
  list(TRANSFORM separate REPLACE "/CMakeLists\\.txt$" "")
  list(REMOVE_ITEM separate ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(folder ${separate})
    file(GLOB_RECURSE theirs ${folder}/*.cc)
    list(REMOVE_ITEM sources ${theirs})
    add_subdirectory(${folder})
  endforeach()
  if(NOT sources)
    file(CONFIGURE OUTPUT empty.cc CONTENT "")
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
  endif()
  add_library(howdah_${name} STATIC ${sources})

  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  target_include_directories(howdah_${name} PUBLIC ${root} ${PROJECT_SOURCE_DIR}/include)

  list(TRANSFORM arg_USES PREPEND howdah_)
  target_link_libraries(howdah_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()
