# Some of the SDKs ask for this later, and CMake remembers it. Unless it is asked for here too, the
# second configuration adds -pthread to every command, and all is compiled again.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(libdeflate CONFIG REQUIRED)
find_package(protobuf CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
# Only their headers are needed to build: src/hadoop/auth loads these two when a run needs them.
pkg_check_modules(security REQUIRED krb5-gssapi libcrypto>=3)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
# Likewise the codecs, which src/rows/bytes loads.
foreach(header bzlib lz4frame snappy-c zlib zstd)
  find_path(HEADER_${header} ${header}.h REQUIRED)
  list(APPEND codec_headers ${HEADER_${header}})
endforeach()
