#pragma once

#include <string_view>

#include "rows/bytes/buffer.h"
#include "rows/row.h"
#include "rows/text/layout.h"
#include "rows/text/sqoop2_escapes.h"

namespace howdah::rows {

[[noreturn]] inline void refuse_open_quote(std::size_t offset) {
  throw BadRow(offset, "a quote opens here and is never closed");
}

/// Undoes the quotes and escapes of one text's fields, which come in order. A value that needs no
/// change stays where it is. Throws BadRow.
class FieldDecoder {
 public:
  FieldDecoder(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  std::string_view decode(Syntax syntax, std::string_view field) {
    // An empty field is followed by a separator, which is no quote.
    switch (syntax) {
      case Syntax::quoted:
        return *field.data() == '"' ? unquote(field) : field;
      case Syntax::escaped:
        return has_backslash(field) ? unescape(field) : field;
      case Syntax::sqoop2:
        return decode_sqoop2(field);
      default:
        return field;
    }
  }

 private:
  /// One search serves all the fields up to the next backslash.
  bool has_backslash(std::string_view field) {
    const std::size_t start = offset_of(field);
    if (next_backslash_ <= start) next_backslash_ = text_.find('\\', start);
    return next_backslash_ < start + field.size();
  }

  /// For a field that starts with a quote.
  std::string_view unquote(std::string_view field) {
    field.remove_prefix(1);
    std::size_t quote = field.find('"');
    // The scanner has seen the closing quote, so there is one.
    if (quote + 1 == field.size()) return field.substr(0, quote);
    char* const start = room();
    char* next = start;
    while (quote + 1 != field.size()) {
      if (field[quote + 1] != '"') {
        throw BadRow(&field[quote] - text_.data(),
                     "text follows a closing quote; a quote inside quotes must be doubled");
      }
      next += field.copy(next, quote + 1);
      field.remove_prefix(quote + 2);
      quote = field.find('"');
    }
    return keep(start, next + field.copy(next, quote));
  }

  std::string_view unescape(std::string_view field) {
    // The last is the start of a byte order mark that belongs to the value.
    constexpr std::string_view letters = "\\tnrbfv0\xef";
    constexpr std::string_view meanings("\\\t\n\r\b\f\v\0\xef", letters.size());
    char* const start = room();
    char* next = start;
    for (std::size_t at = 0; at < field.size(); ++at) {
      if (field[at] != '\\') {
        *next++ = field[at];
        continue;
      }
      ++at;
      if (at < field.size() && field[at] == delimiter_) {
        *next++ = delimiter_;
      } else if (at < field.size() && letters.contains(field[at])) {
        *next++ = meanings[letters.find(field[at])];
      } else {
        throw BadRow(offset_of(field),
                     "a backslash starts no escape of tsv; if backslashes are plain text here, "
                     "read it as csv with the delimiter '\\t'");
      }
    }
    return keep(start, next);
  }

  std::string_view decode_sqoop2(std::string_view field) {
    const bool is_quoted = *field.data() == '\'';
    if (!has_backslash(field)) {
      if (!is_quoted) return field;
      if (field.find('\'', 1) == field.size() - 1) return field.substr(1, field.size() - 2);
    }
    return unescape_sqoop2(field, is_quoted);
  }

  std::string_view unescape_sqoop2(std::string_view field, bool is_quoted) {
    char* const start = room();
    char* next = start;
    std::size_t at = is_quoted ? 1 : 0;
    for (; at < field.size() && (!is_quoted || field[at] != '\''); ++at) {
      if (field[at] != '\\') {
        *next++ = field[at];
      } else if (++at < field.size()) {
        const std::size_t code = sqoop2_letters.find(field[at]);
        *next++ = code == std::string_view::npos ? field[at] : sqoop2_meanings[code];
      } else if (!is_quoted) {
        throw BadRow(offset_of(field), "a field ends with a backslash, which escapes nothing");
      }
    }
    if (!is_quoted) return keep(start, next);
    if (at >= field.size()) refuse_open_quote(offset_of(field));
    if (at + 1 < field.size()) {
      throw BadRow(offset_of(field),
                   "text follows a closing quote; a quote inside quotes needs a backslash");
    }
    const std::string_view inside = field.substr(1, at - 1);
    return is_collection(inside) ? inside : keep(start, next);
  }

  /// Sqoop2 writes arrays and maps as JSON and escapes nothing, while in text it escapes each ".
  static bool is_collection(std::string_view inside) {
    return (inside.starts_with('[') || inside.starts_with('{')) &&
           inside.find('"') < inside.find('\\');
  }

  [[nodiscard]] std::size_t offset_of(std::string_view field) const {
    return field.data() - text_.data();
  }
  /// All the room that can be needed is made at once, so that earlier values never move.
  char* room() { return decoded_.room(text_.size() - decoded_.size()); }
  std::string_view keep(const char* start, const char* end) {
    decoded_.grow(end - start);
    return {start, end};
  }

  std::string_view text_;
  char delimiter_;
  std::size_t next_backslash_ = 0;
  Buffer decoded_;
};

}  // namespace howdah::rows
