howdah_module(parquet)
find_package(Parquet 23 CONFIG REQUIRED)
target_link_libraries(howdah_module_parquet PRIVATE Parquet::parquet_shared
                                                    libdeflate::libdeflate_shared)
# It uses only headers of its layer.
target_include_directories(howdah_module_parquet PRIVATE ${PROJECT_BINARY_DIR}/layers/rows)
