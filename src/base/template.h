#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.h"
#include "howdah/entry.h"

namespace howdah {

/// What a template's result is. It decides how a header's value is kept from meaning more than
/// its text.
enum class TemplateKind : std::uint8_t {
  text,
  /// A value may not lead outside the template's fixed beginning.
  path,
  /// A path in which <counter>, <date> and <time> count too.
  target,
  /// A value matches itself, unless it is written ${key|pattern}.
  glob,
  regex,
};

/// What <counter>, <date> and <time> stand for.
struct Stamp {
  std::uint64_t counter = 0;
  Timestamp now;
};

/// Text with places for a message's headers: ${key}, \${key} and ${key=default}.
class Template {
 public:
  /// Throws `usage`.
  Template(std::string_view text, TemplateKind kind);

  [[nodiscard]] bool uses_headers() const { return uses(Source::header); }
  [[nodiscard]] bool uses_counter() const { return uses(Source::counter); }
  [[nodiscard]] bool uses_clock() const { return uses(Source::date) || uses(Source::time); }

  /// Replaces the content of `out`. Throws `bad_input` for a header that is missing or unsafe.
  void expand(std::string& out, const Message& message, const Stamp& stamp = {}) const;

 private:
  enum class Source : std::uint8_t { literal, header, counter, date, time };

  struct Part {
    Source source = Source::literal;
    /// The literal text, or the header's key.
    std::string text;
    std::optional<std::string> fallback;
    bool is_pattern = false;
    std::size_t width = 0;
  };

  /// Where a header's value stands in the result.
  struct Placement {
    const Part* part;
    std::size_t start;
    std::size_t end;
  };

  [[nodiscard]] bool uses(Source source) const;
  [[nodiscard]] bool is_path() const;
  std::size_t add_placeholder(std::string_view rest);
  [[nodiscard]] Part header_part(std::string_view inside) const;
  [[nodiscard]] Part stamp_part(std::string_view inside) const;
  bool append(std::string& out, const Part& part, const Message& message, const Stamp& stamp) const;
  bool append_header(std::string& out, const Part& part, const Message& message) const;
  void check_path(std::string_view path, const Placement& value) const;

  std::string text_;
  TemplateKind kind_;
  std::vector<Part> parts_;
};

}  // namespace howdah
