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
  - pkg-config=0.29
  # Libraries. libprotobuf is here for upb, whose API changes between releases.
  - cli11=2.7
  - fmt=12.2
  - indicators=2.3
  - isa-l=2.32
  - krb5=1.22
  - libcurl=8.23
  - libdeflate=1.25
  - libhwy=1.4
  - libprotobuf=7.35.1
  - openssl=3.6
  - pcre2=10.47
  - pugixml=1.15
  - simdjson=4.6
  - yaml-cpp=0.8
  # Tests. Java runs the test cluster and the oracle; the product never uses it.
  - gtest=1.18
  - maven=3.9
  - openjdk=17
  - pytest=9.1
  - python=3.12
  # Lint. clang-22 has the compiler's own headers, which clang-tidy needs.
  - clang-22=22.1
  - clang-tools=22.1
  - mypy=1.20
  - ruff=0.16
  - shellcheck=0.11
