// upb checks each message for its required fields, but keeps only the last verdict: a nested
// message that lacks one passes, and its reader then follows a null pointer. Every generated parser
// calls upb_Decode, so the linker sends those calls through here.
#include <upb/message/accessors.h>
#include <upb/wire/decode.h>

#include <algorithm>
#include <span>

// Last, as it defines macros. Nothing public tells which fields are required.
#include <upb/port/def.inc>

namespace howdah::hadoop {
namespace {

// NOLINTBEGIN(misc-no-recursion): none of our messages holds its own kind.
bool is_whole(const upb_Message* message, const upb_MiniTable* table);

bool holds_whole_messages(const upb_Message* message, const upb_MiniTable* table,
                          const upb_MiniTableField* field) {
  const auto is_fine = [inner = upb_MiniTable_SubMessage(table, field)](const upb_Message* one) {
    return one == nullptr || is_whole(one, inner);
  };
  if (!upb_MiniTableField_IsArray(field)) return is_fine(upb_Message_GetMessage(message, field));
  const upb_Array* array = upb_Message_GetArray(message, field);
  if (array == nullptr) return true;
  const auto* first = static_cast<const upb_Message* const*>(upb_Array_DataPtr(array));
  return std::ranges::all_of(std::span(first, upb_Array_Size(array)), is_fine);
}

bool is_whole(const upb_Message* message, const upb_MiniTable* table) {
  if (table->UPB_PRIVATE(required_count) > 0 &&
      !UPB_PRIVATE(_upb_Message_IsInitializedShallow)(message, table)) {
    return false;
  }
  for (int index = 0; index < upb_MiniTable_FieldCount(table); ++index) {
    const upb_MiniTableField* field = upb_MiniTable_GetFieldByIndex(table, index);
    if (upb_MiniTableField_IsSubMessage(field) && !holds_whole_messages(message, table, field)) {
      return false;
    }
  }
  return true;
}
// NOLINTEND(misc-no-recursion)

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's --wrap wants these names.
extern "C" decltype(upb_Decode) __real_upb_Decode;

extern "C" upb_DecodeStatus __wrap_upb_Decode(const char* bytes, std::size_t size,
                                              upb_Message* message, const upb_MiniTable* table,
                                              const upb_ExtensionRegistry* extensions, int options,
                                              upb_Arena* arena) {
  const upb_DecodeStatus status =
      __real_upb_Decode(bytes, size, message, table, extensions, options, arena);
  const bool is_lacking = status == kUpb_DecodeStatus_Ok && !is_whole(message, table);
  return is_lacking ? kUpb_DecodeStatus_MissingRequired : status;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace howdah::hadoop

#include <upb/port/undef.inc>
