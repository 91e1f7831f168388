howdah_layer(rows USES connection
  LIBRARIES hwy::hwy libdeflate::libdeflate_shared PkgConfig::isal simdjson::simdjson)
