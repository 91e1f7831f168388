howdah_layer(ops USES rows)
