# The package `howdah`, ready to import from PROJECT_BINARY_DIR/python and laid out as in its wheel.
option(HOWDAH_PYTHON_PACKAGE "Build the Python package" ${PROJECT_IS_TOP_LEVEL})
set(HOWDAH_PYTHON_311_HEADERS "" CACHE PATH "Python 3.11's, for the target howdah_python_311")
# A sanitizer's runtime must be the first library of its process.
if(NOT HOWDAH_PYTHON_PACKAGE OR HOWDAH_SANITIZE)
  return()
endif()

find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.SABIModule)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import nanobind; print(nanobind.__path__[0], end='')"
  OUTPUT_VARIABLE nanobind COMMAND_ERROR_IS_FATAL ANY)

set(package ${CMAKE_CURRENT_BINARY_DIR}/howdah)
file(MAKE_DIRECTORY ${package})
file(GLOB members CONFIGURE_DEPENDS howdah/[!_]* howdah/*.py howdah/*.pyi)
foreach(member ${members} ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/lib)
  cmake_path(GET member FILENAME name)
  file(CREATE_LINK ${member} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
set(runtime ${nanobind}/src/nb_combined.cpp)
set_source_files_properties(${runtime} PROPERTIES COMPILE_OPTIONS "-w;-fno-strict-aliasing")

# The extension is a folder's __init__, so that the modules are in ../lib/howdah from it. It has its
# own C++ library, since the process may have loaded an older one.
function(howdah_extension target suffix headers)
  add_library(${target} MODULE ${sources} ${runtime})
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME __init__ SUFFIX ${suffix} LIBRARY_OUTPUT_DIRECTORY ${package}/_native)
  target_include_directories(${target} SYSTEM PRIVATE
    ${headers} ${nanobind}/include ${nanobind}/ext/robin_map/include)
  target_compile_definitions(${target} PRIVATE NB_DOMAIN=howdah NB_COMPACT_ASSERTIONS)
  target_link_libraries(${target} PRIVATE howdah_cli)
  target_link_options(${target} PRIVATE
    -static-libstdc++ LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
  add_dependencies(${target} howdah)
endfunction()

# One build serves 3.12 and later. nanobind cannot use the stable ABI of anything older.
howdah_extension(howdah_python .abi3.so "${Python_INCLUDE_DIRS}")
target_compile_definitions(howdah_python PRIVATE Py_LIMITED_API=0x030C0000)
if(HOWDAH_PYTHON_311_HEADERS)
  howdah_extension(howdah_python_311 .cpython-311-x86_64-linux-gnu.so ${HOWDAH_PYTHON_311_HEADERS})
  set_target_properties(howdah_python_311 PROPERTIES
    EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
endif()
