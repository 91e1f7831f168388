howdah_layer(ops USES rows)

# GCC 14 takes the checked std::expected in Future::chain for uninitialised once it is inlined here.
set_source_files_properties(delete/deleter.cc PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
