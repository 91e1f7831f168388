howdah_layer(cli USES ops LIBRARIES CLI11::CLI11)
target_compile_definitions(howdah_cli PRIVATE HOWDAH_VERSION="${PROJECT_VERSION}")

add_executable(howdah main.cc)
target_link_libraries(howdah PRIVATE howdah_cli)
add_dependencies(howdah howdah_modules)
