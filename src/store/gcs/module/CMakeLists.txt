howdah_module(gcs)
find_package(google_cloud_cpp_storage CONFIG REQUIRED)
target_link_libraries(howdah_module_gcs PRIVATE howdah_store google-cloud-cpp::storage absl::crc32c)
