add_executable(bench_measure drivers/measure.cc)

add_executable(bench_api drivers/api.cc)
target_link_libraries(bench_api PRIVATE howdah::howdah)

# Everything that ./dev bench runs.
add_custom_target(bench_programs)
add_dependencies(bench_programs howdah fault_proxy bench_measure bench_api)
if(TARGET howdah_python)
  add_dependencies(bench_programs howdah_python)
endif()

file(GLOB probes CONFIGURE_DEPENDS probes/*.cc)
foreach(source ${probes})
  cmake_path(GET source STEM name)
  add_executable(probe_${name} ${source})
  target_include_directories(probe_${name} PRIVATE .)
  target_link_libraries(probe_${name} PRIVATE howdah_connection howdah_wire PkgConfig::isal)
  add_dependencies(bench_programs probe_${name})
endforeach()
