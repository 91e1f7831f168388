howdah_layer(rows USES connection
  LIBRARIES hwy::hwy libdeflate::libdeflate_shared PkgConfig::isal simdjson::simdjson)
target_include_directories(howdah_rows SYSTEM PRIVATE ${codec_headers})
