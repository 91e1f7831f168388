// Knowing a file by its name and its first bytes, so that only text is ever read as text.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "rows/bytes/source.h"

namespace howdah::rows {

struct Codec;

inline constexpr std::size_t head_size = 512;

// `head` is a file's first `head_size` bytes, or all of a shorter one. `given` is the codec that
// the user named, if any: a custom one is for the files with its extension, any other for those
// that tell none themselves.

/// Throws `unsupported` if the extension of `name` is that of a format or codec that is not read.
void check_extension(const std::string& name, const Codec* given = nullptr);

/// The codec that a file is decompressed with when it is read; null for none.
const Codec* codec_of(std::string_view name, std::string_view head, const Codec* given = nullptr);

bool is_sequence_file(std::string_view head);
bool is_parquet(std::string_view head);

/// The text in `file`: decompressed, as UTF-8 if `encoding` is given, and without a byte order
/// mark. Throws `unsupported`, naming the format, for anything else that it recognises.
std::unique_ptr<Lookahead> open_text(std::unique_ptr<Source> file, const std::string& name,
                                     const std::string& encoding, const Codec* given = nullptr);

}  // namespace howdah::rows
