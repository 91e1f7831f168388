# Kept out of lib/howdah, so that tests find it only through HOWDAH_MODULE_PATH.
howdah_module(sample)
set_target_properties(howdah_module_sample PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/test_modules)
