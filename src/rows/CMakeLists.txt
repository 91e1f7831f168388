# glibc has iconv built in, but where GNU libiconv is installed its header is the one found.
find_library(ICONV_LIBRARY iconv)

howdah_layer(rows USES connection
  LIBRARIES hwy::hwy libdeflate::libdeflate_shared PkgConfig::isal simdjson::simdjson
            $<$<BOOL:${ICONV_LIBRARY}>:${ICONV_LIBRARY}>)
