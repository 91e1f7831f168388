howdah_layer(store USES hadoop)
