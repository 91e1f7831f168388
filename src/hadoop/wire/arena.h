// What C++ needs around upb's generated C. For .cc files of this layer only.
#pragma once

#include <upb/base/string_view.h>
#include <upb/mem/arena.h>
#include <upb/wire/decode.h>

#include <array>
#include <new>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace howdah::hadoop {

/// Refers to `text`, which must outlive the message that it is put in.
inline upb_StringView to_wire(std::string_view text) {
  return upb_StringView_FromDataAndSize(text.data(), text.size());
}

inline std::string_view view(upb_StringView text) { return {text.data, text.size}; }

inline std::string copy(upb_StringView text) { return std::string(view(text)); }

/// A repeated field, given its generated getter.
template <class Message, class Item>
std::span<const Item> items(const Item* (*field)(const Message*, std::size_t*),
                            const Message* message) {
  std::size_t count = 0;
  const Item* first = field(message, &count);
  return {first, count};
}

/// Owns messages. Small ones need no allocation.
class Arena {
 public:
  Arena() : arena_(upb_Arena_Init(initial_.data(), initial_.size(), &upb_alloc_global)) {}
  ~Arena() { upb_Arena_Free(arena_); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// Implicit, since nearly every generated function takes the arena.
  operator upb_Arena*() const { return arena_; }  // NOLINT(google-explicit-constructor)

  /// Decodes with a generated `*_parse_ex`. The message refers to `bytes`. Unlike upb's default,
  /// a missing required field is an error.
  template <class Message>
  const Message* parse(Message* (*parser)(const char*, std::size_t, const upb_ExtensionRegistry*,
                                          int, upb_Arena*),
                       std::string_view bytes) const {
    const Message* message =
        parser(bytes.empty() ? "" : bytes.data(), bytes.size(), nullptr,
               kUpb_DecodeOption_AliasString | kUpb_DecodeOption_CheckRequired, arena_);
    if (message == nullptr) fail(ErrorCode::protocol, "the server sent a malformed message");
    return message;
  }

  /// Encodes with a generated `*_serialize`. The bytes live as long as the arena.
  template <class Message>
  std::string_view serialize(char* (*serializer)(const Message*, upb_Arena*, std::size_t*),
                             const Message* message) const {
    std::size_t length = 0;
    const char* bytes = serializer(message, arena_, &length);
    if (bytes == nullptr) throw std::bad_alloc();
    return {bytes, length};
  }

 private:
  alignas(std::max_align_t) std::array<char, 2048> initial_;
  upb_Arena* arena_;
};

}  // namespace howdah::hadoop
