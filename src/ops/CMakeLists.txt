howdah_layer(ops USES rows LIBRARIES PkgConfig::isal)
