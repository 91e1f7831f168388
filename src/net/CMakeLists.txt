howdah_layer(net USES base)
