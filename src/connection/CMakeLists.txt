howdah_layer(connection USES store)
