howdah_layer(base LIBRARIES PkgConfig::pcre2 simdjson::simdjson ${CMAKE_DL_LIBS})
target_link_libraries(howdah_base PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(module.cc PROPERTIES
                            COMPILE_DEFINITIONS HOWDAH_VERSION="${PROJECT_VERSION}")
