howdah_module(http)
find_package(CURL 8.4 REQUIRED)
target_link_libraries(howdah_module_http PRIVATE howdah_net CURL::libcurl)
