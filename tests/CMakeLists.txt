find_package(GTest CONFIG REQUIRED)

# What all programs hold: helpers, and the contract suite that each instantiates for its stores.
file(GLOB shared CONFIGURE_DEPENDS support/*.cc contract/*.cc)
add_library(shared_tests OBJECT ${shared})
target_include_directories(shared_tests PUBLIC .)
target_link_libraries(shared_tests PUBLIC howdah_cli GTest::gmock GTest::gtest_main hwy::hwy)
# Optimising test bodies doubles their compile time and gains nothing.
target_compile_options(shared_tests PUBLIC -O0)

# One program for each folder of *_test.cc files: unit/ needs no server, cluster/ needs HDFS.
# erasure/ needs what test_erasure_coding.py prepares with Java. kms/ needs a cluster with a KMS.
# stores/ is the contract on whichever store test_store_contract.py names.
foreach(suite unit cluster erasure kms stores)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cc)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE shared_tests)
  add_dependencies(${suite}_tests howdah_modules)
endforeach()

add_subdirectory(fuzz)
add_subdirectory(sample_module)

add_executable(fault_proxy proxy/main.cc proxy/link.cc proxy/rpc_frames.cc)
target_link_libraries(fault_proxy PRIVATE Threads::Threads)

add_library(loopback_only MODULE loopback_only/loopback_only.cc)
set_target_properties(loopback_only PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(loopback_only PRIVATE ${CMAKE_DL_LIBS})
