howdah_layer(base LIBRARIES PkgConfig::pcre2 simdjson::simdjson)
target_link_libraries(howdah_base PUBLIC fmt::fmt Threads::Threads)
