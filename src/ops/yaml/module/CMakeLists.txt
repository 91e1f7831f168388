howdah_module(yaml)
find_package(yaml-cpp CONFIG REQUIRED)
target_include_directories(howdah_module_yaml PRIVATE ${PROJECT_BINARY_DIR}/layers/ops)
target_link_libraries(howdah_module_yaml PRIVATE yaml-cpp::yaml-cpp)
