# The wire messages, as C for upb. Only this layer sees them.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB protos CONFIGURE_DEPENDS wire/*.proto)
foreach(proto ${protos})
  cmake_path(GET proto STEM name)
  list(APPEND tables ${generated}/${name}.upb_minitable.c)
  list(APPEND headers ${generated}/${name}.upb.h ${generated}/${name}.upb_minitable.h)
endforeach()
add_custom_command(
  OUTPUT ${tables} ${headers}
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/wire
          --plugin=protoc-gen-upb=$<TARGET_FILE:protobuf::protoc-gen-upb>
          --plugin=protoc-gen-upb_minitable=$<TARGET_FILE:protobuf::protoc-gen-upb_minitable>
          --upb_out=${generated} --upb_minitable_out=${generated} ${protos}
  DEPENDS ${protos})
add_library(howdah_wire STATIC ${tables} ${headers})
target_include_directories(howdah_wire SYSTEM PUBLIC ${generated})
target_link_libraries(howdah_wire PUBLIC protobuf::libupb)
# See wire/required_fields.cc.
target_link_options(howdah_wire INTERFACE LINKER:--wrap=upb_Decode)

howdah_layer(hadoop USES net LIBRARIES howdah_wire PkgConfig::isal pugixml::pugixml)
target_include_directories(howdah_hadoop SYSTEM PRIVATE ${security_INCLUDE_DIRS})
