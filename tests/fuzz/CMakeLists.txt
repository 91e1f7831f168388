# The preset `fuzz` makes fuzz_NAME, with libFuzzer, from each NAME_fuzzer.cc. The others make
# fuzz_replay, which runs them all on their seeds.
#
# Either way they get only these sources of each layer, as regular expressions. So the preset
# compiles little, and a source that is missing here fails every build when it links.
set(base_files accounts cancel descriptor error fork glob glob/.* hex json log message random regex
               shared_library template text time url_password worker_pool)
set(net_files endpoint stream url)
set(hadoop_files "auth/(credentials|crypto|digest_md5|gssapi|kerberos_login|krb5_library)"
                 "auth/(principal|sasl|tickets)" conf/.* "datanode/(checksum|packet|transfer.*)"
                 namenode/statuses
                 "rpc/(connection|frames|handshake|remote_error|seen_state)" wire/.*)
set(rows_files "bytes/[^/]*" file_text sequence/.* table_reader text/.* "types/(numbers|times)")

if(HOWDAH_FUZZ)
  # One kind of position independence lets all share the precompiled headers.
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
  add_compile_options(-fPIE -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS)
endif()

set(sources "")
file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cc)
foreach(layer base net hadoop rows)
  list(JOIN ${layer}_files "|" names)
  set(pattern "${layer}(\\.dir)?/(\\./)?(${names})\\.cc")
  if(HOWDAH_FUZZ)
    list(APPEND sources "$<FILTER:${all_sources},INCLUDE,/src/${pattern}>")
  else()
    list(APPEND objects "$<FILTER:$<TARGET_OBJECTS:howdah_${layer}>,INCLUDE,${pattern}>")
  endif()
  list(APPEND headers $<TARGET_PROPERTY:howdah_${layer},INCLUDE_DIRECTORIES>)
endforeach()

add_library(fuzzed STATIC "${sources}" ${PROJECT_SOURCE_DIR}/src/rows/bytes/lzo_module/lzo1x.cc
                          fuzzer.cc stand_ins.cc)
find_library(LZO_LIBRARY lzo2 REQUIRED)
target_include_directories(fuzzed PUBLIC .. ${headers})
target_link_libraries(fuzzed PUBLIC
  fmt::fmt howdah_wire hwy::hwy PkgConfig::isal pugixml::pugixml simdjson::simdjson
  Threads::Threads ${CMAKE_DL_LIBS} ${LZO_LIBRARY})
foreach(call access connect freeaddrinfo getaddrinfo getentropy open recv socket)
  target_link_options(fuzzed PUBLIC LINKER:--wrap=${call})
endforeach()

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cc)
add_library(libfuzzer_main OBJECT libfuzzer_main.cc)
target_link_libraries(libfuzzer_main PUBLIC fuzzed)
if(NOT HOWDAH_FUZZ)
  add_executable(fuzz_replay replay_main.cc ${fuzzers})
  target_link_libraries(fuzz_replay PRIVATE ${objects} fuzzed)
  add_dependencies(fuzz_replay howdah_rows)
  target_compile_options(fuzz_replay PRIVATE -O0)
  return()
endif()

# Reading these is most of the work for most files.
target_precompile_headers(fuzzed PRIVATE
  <algorithm> <chrono> <condition_variable> <expected> <functional> <map> <memory> <mutex>
  <ranges> <stop_token> <string> <thread> <vector> <fmt/format.h>)
foreach(source ${fuzzers})
  string(REGEX REPLACE ".*/(.*)_fuzzer\\.cc" "fuzz_\\1" program ${source})
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE libfuzzer_main)
  target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  target_precompile_headers(${program} REUSE_FROM fuzzed)
endforeach()
