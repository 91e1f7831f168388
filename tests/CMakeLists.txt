find_package(GTest CONFIG REQUIRED)

# One program for each folder of *_test.cc files: unit/ needs no server, cluster/ needs HDFS.
file(GLOB support CONFIGURE_DEPENDS support/*.cc)
foreach(suite unit cluster)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cc)
  if(NOT sources)
    continue()
  endif()
  add_executable(${suite}_tests ${sources} ${support})
  target_include_directories(${suite}_tests PRIVATE .)
  target_link_libraries(${suite}_tests PRIVATE howdah_cli GTest::gmock GTest::gtest_main)
  # Optimising test bodies doubles their compile time and gains nothing.
  target_compile_options(${suite}_tests PRIVATE -O0)
endforeach()

add_executable(fault_proxy proxy/main.cc proxy/link.cc proxy/rpc_frames.cc)
target_link_libraries(fault_proxy PRIVATE Threads::Threads)
