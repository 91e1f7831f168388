howdah_layer(cli USES ops LIBRARIES CLI11::CLI11 indicators::indicators)
