// Hadoop's own "Writable" encodings, which predate its use of protobuf.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace howdah::hadoop {

/// A variable-length integer. It is not protobuf's varint.
void append_vint(std::string& out, std::int64_t value);
/// Bytes behind their length as a vint, as Hadoop's Text is written.
void append_text(std::string& out, std::string_view text);

// These take a value off the front of `bytes`. One that is cut short is a `corrupt` error.

std::int64_t take_vint(std::string_view& bytes);
std::string_view take_text(std::string_view& bytes);

}  // namespace howdah::hadoop
