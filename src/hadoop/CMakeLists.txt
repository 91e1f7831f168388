howdah_layer(hadoop USES net LIBRARIES pugixml::pugixml)
