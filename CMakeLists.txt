cmake_minimum_required(VERSION 3.28)
project(howdah VERSION 0.1.0 LANGUAGES C CXX)

option(HOWDAH_TESTS "Build the tests" ON)
option(HOWDAH_INSTALL "Build the shared library, and add install rules" ${PROJECT_IS_TOP_LEVEL})
option(HOWDAH_FUZZ "Build the fuzzers and nothing else; it needs Clang" OFF)
set(HOWDAH_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initialisers that leave fields at their defaults are how options are passed here.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections)
# GCC 14 takes the unused half of a std::expected for an uninitialised value.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# Every library that is loaded costs every run of the command.
add_link_options(-Wl,--as-needed -Wl,--gc-sections)
if(HOWDAH_SANITIZE)
  add_compile_options(-fsanitize=${HOWDAH_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HOWDAH_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/layer.cmake)
include(cmake/module.cmake)

if(HOWDAH_FUZZ)
  set(unless_needed EXCLUDE_FROM_ALL)
endif()

# In order: a layer may use only those before it.
foreach(layer base net hadoop store connection rows ops cli)
  add_subdirectory(src/${layer} ${unless_needed})
endforeach()

if(HOWDAH_FUZZ)
  add_subdirectory(tests/fuzz)
  return()
endif()

# What programs link: the operations, with only the public headers visible.
add_library(howdah_api INTERFACE)
add_library(howdah::howdah ALIAS howdah_api)
target_include_directories(howdah_api INTERFACE include)
target_compile_features(howdah_api INTERFACE cxx_std_20)
target_link_libraries(howdah_api INTERFACE $<LINK_ONLY:howdah_ops>)
add_dependencies(howdah_api howdah_modules)

if(HOWDAH_INSTALL)
  include(cmake/install.cmake)
endif()

add_subdirectory(python)
add_subdirectory(examples)
if(HOWDAH_TESTS)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
