#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "rows/bytes/buffer.h"
#include "rows/bytes/source.h"

namespace howdah::rows {

/// Turns one stream of text from one encoding into another, through iconv. Nothing is replaced or
/// dropped: what cannot be converted is an error.
class Recoder {
 public:
  /// Throws `usage` for an encoding that iconv does not know. `name` is the stream's, for errors.
  Recoder(std::string from, std::string to, std::string name);
  ~Recoder();
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;

  /// Appends `text` converted, and returns how much of it was taken: all but a last character that
  /// is not whole yet.
  std::size_t convert(std::string_view text, Buffer& out);
  /// At the end: appends a letter that was held back in case an accent followed.
  void finish(Buffer& out);
  [[noreturn]] void refuse() const;

 private:
  std::string from_;
  std::string to_;
  std::string name_;
  void* converter_;
  std::uint64_t line_ = 1;
};

/// `source`, whose text is in `encoding`, as UTF-8.
std::unique_ptr<Source> decode(std::unique_ptr<Lookahead> source, const std::string& encoding,
                               const std::string& name);

}  // namespace howdah::rows
