# Everything that building, testing and linting needs. `./dev` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain. The sysroot is RHEL 8's glibc.
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - patchelf=0.19
  - pkg-config=0.29
  # Libraries. libprotobuf is here for upb, whose API changes between releases.
  - cli11=2.7
  - fmt=12.2
  - isa-l=2.32
  - krb5=1.22
  - libcurl=8.23
  - libdeflate=1.25
  - libhwy=1.4
  - libprotobuf=6.33.5
  - openssl=3.6
  - pcre2=10.47
  - pugixml=1.15
  - simdjson=4.6
  - yaml-cpp=0.8
  # Codecs, loaded at first use. LZO is GPL, so it is a module that packages leave out.
  - bzip2=1.0
  - lz4-c=1.10
  - lzo=2.10
  - snappy=1.2
  - zlib=1.3
  - zstd=1.5
  # Modules: Parquet, databases, and the cloud stores.
  - libarrow=23.0
  - libparquet=23.0
  - libpq=16
  - libsqlite=3
  - unixodbc=2.3
  - aws-sdk-cpp=1.11
  - azure-identity-cpp=1.13
  - azure-storage-blobs-cpp=12.16
  - azure-storage-files-datalake-cpp=12.14
  - libgoogle-cloud-storage-devel=3.3
  # The Python package.
  - fsspec=2026.9
  - nanobind=2.12
  # Test servers, second clients and shells. Node.js runs Azurite.
  - botocore=1.43
  - fish=4
  - lzop=1.04
  - minio-server=2025.01
  - nodejs=22
  - postgresql=16
  - psqlodbc=17_00_0002
  - python-duckdb=1.5
  - rclone=1.73
  - zsh=5.9
  # Tests. Java runs the test cluster and the oracle; the product never uses it.
  - gtest=1.18
  - maven=3.9
  - openjdk=17
  - pytest=9.1
  - python=3.12
  - strace=7.2
  # Lint. clang-22 has the compiler's own headers, which clang-tidy needs.
  - clang-22=22.1
  - clang-tools=22.1
  - mypy=1.20
  - ruff=0.16
  - shellcheck=0.11
  # Fuzzing: clang-22 builds the fuzzers, with libFuzzer and its sanitizers from here.
  - compiler-rt22=22.1
