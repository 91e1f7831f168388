// What a fuzzer is, and what all of them are written with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.h"

namespace howdah::fuzz {

/// The bytes that a fuzzer is given: first its choices, then what is to be parsed.
class Input {
 public:
  explicit Input(std::string_view bytes) : rest_(bytes) {}

  /// Takes one byte. At the end it is 0.
  std::size_t below(std::size_t bound) {
    if (rest_.empty()) return 0;
    return static_cast<unsigned char>(std::exchange(rest_, rest_.substr(1)).front()) % bound;
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  /// How many bytes are to arrive at a time.
  std::size_t step() { return 1 + below(256); }
  /// Takes the text up to the next NUL.
  std::string field() {
    std::string text(rest_.substr(0, rest_.find('\0')));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    return text;
  }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// The bytes from which Input takes these choices.
inline std::string choices(std::initializer_list<std::size_t> numbers) {
  std::string bytes;
  for (const std::size_t number : numbers) bytes += static_cast<char>(number);
  return bytes;
}

/// The bytes from which Input takes these fields.
inline std::string fields(std::initializer_list<std::string_view> texts) {
  std::string bytes;
  for (const std::string_view text : texts) bytes.append(text) += '\0';
  return bytes;
}

struct Fuzzer {
  /// As in the name of its file.
  std::string_view name;
  /// Inputs that are well formed.
  std::vector<std::string> (*seeds)();
  /// Aborts if a property does not hold. Returns whether the parser accepted the input.
  bool (*check)(Input input);
};

/// Those that are linked in.
inline std::vector<Fuzzer>& fuzzers() {
  static std::vector<Fuzzer> all;
  return all;
}

struct Registration {
  explicit Registration(Fuzzer fuzzer) { fuzzers().push_back(fuzzer); }
};

/// Aborts unless `holds`.
void require(bool holds, std::string_view property,
             std::source_location where = std::source_location::current());

/// What `parse` gives, or nothing if it refuses with one of `codes`. Unlike `attempt`, it lets an
/// exception of the standard library through, since that is a finding.
template <class Parse>
auto unless_refused(std::initializer_list<ErrorCode> codes, Parse parse,
                    std::source_location where = std::source_location::current())
    -> std::optional<std::invoke_result_t<Parse>> {
  try {
    return parse();
  } catch (const Error& error) {
    require(std::ranges::contains(codes, error.code()),
            fmt::format("a refusal has a fitting code, unlike {}: {}", code_name(error.code()),
                        error.message()),
            where);
    return std::nullopt;
  }
}

}  // namespace howdah::fuzz
