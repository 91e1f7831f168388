add_executable(bench_measure drivers/measure.cc)

add_executable(bench_api drivers/api.cc)
target_link_libraries(bench_api PRIVATE howdah::howdah)
