howdah_layer(store USES hadoop LIBRARIES simdjson::simdjson pugixml::pugixml)
