howdah_layer(store USES hadoop)
# GCC 14 takes the unused half of a std::expected for an uninitialised value.
set_source_files_properties(hdfs/hdfs_store.cc viewfs/merged_listing.cc viewfs/view_store.cc
                            PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
