howdah_module(azure)
find_package(azure-identity-cpp CONFIG REQUIRED)
find_package(azure-storage-files-datalake-cpp CONFIG REQUIRED)
target_link_libraries(howdah_module_azure PRIVATE
  howdah_store Azure::azure-identity Azure::azure-storage-files-datalake)
