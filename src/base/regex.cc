#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace howdah {
namespace {

/// Loaded at first use, since most runs do without it.
struct Pcre2 {
  SharedLibrary library{"libpcre2-8.so.0"};
  HOWDAH_IMPORT(pcre2_code_free_8);
  HOWDAH_IMPORT(pcre2_compile_8);
  HOWDAH_IMPORT(pcre2_get_error_message_8);
  HOWDAH_IMPORT(pcre2_jit_compile_8);
  HOWDAH_IMPORT(pcre2_match_8);
  HOWDAH_IMPORT(pcre2_match_data_create_8);
  HOWDAH_IMPORT(pcre2_match_data_free_8);
  HOWDAH_IMPORT(pcre2_substitute_8);
};

const Pcre2& pcre2() {
  static const Pcre2 functions;
  return functions;
}

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Settings in PCRE2's own syntax: every kind of line end stops `.`, and a match gives up after
/// ten million steps or 64 MiB.
constexpr std::string_view settings = "(*ANY)(*LIMIT_MATCH=10000000)(*LIMIT_HEAP=65536)";

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string describe(int error) {
  std::array<char, 256> text{};
  pcre2().pcre2_get_error_message_8(error, reinterpret_cast<PCRE2_UCHAR*>(text.data()),
                                    text.size());
  return text.data();
}

/// `text` with U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    valid += length == 0 ? "\xef\xbf\xbd" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

/// Java's \p{Alpha} and its kin, which are ASCII only, as the content of a character class.
std::string posix_class(std::string_view name, bool negated) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank",
       "Cntrl", "XDigit", "Space"});
  if (!std::ranges::contains(names, name)) return {};
  return fmt::format("[:{}{}:]", negated ? "^" : "", to_lower(name));
}

/// Rewrites the escape that `rest` starts with, and takes it off.
std::string translate_escape(std::string_view& rest, bool in_class) {
  const auto take = [&](std::size_t length) {
    const std::string_view taken = rest.substr(0, length);
    rest.remove_prefix(taken.size());
    return std::string(taken);
  };
  if (rest.starts_with("\\Q")) {
    const std::size_t end = rest.find("\\E");
    return take(end == std::string_view::npos ? end : end + 2);
  }
  if (rest.starts_with("\\u")) return fmt::format("\\x{{{}}}", take(6).substr(2));
  const std::size_t close = rest.find('}');
  if ((rest.starts_with("\\p{") || rest.starts_with("\\P{")) && close != std::string_view::npos) {
    std::string escape = take(close + 1);
    const std::string name = escape.substr(3, close - 3);
    if (const std::string set = posix_class(name, escape[1] == 'P'); !set.empty()) {
      return in_class ? set : "[" + set + "]";
    }
    return name.starts_with("Is") ? escape.erase(3, 2) : escape;
  }
  return take(2);
}

/// Java's syntax in PCRE2's. Nested classes and `&&` need no help: an option covers them.
std::string translate(std::string_view rest) {
  std::string translated(settings);
  int open_classes = 0;
  while (!rest.empty()) {
    if (rest[0] == '\\') {
      translated += translate_escape(rest, open_classes > 0);
      continue;
    }
    if (rest[0] == '[') ++open_classes;
    if (rest[0] == ']' && open_classes > 0) --open_classes;
    translated += rest[0];
    rest.remove_prefix(1);
  }
  return translated;
}

Owned<pcre2_code> compile(std::string_view pattern, std::uint32_t options) {
  const std::string translated = translate(valid_utf8(pattern));
  int error = 0;
  PCRE2_SIZE offset = 0;
  Owned<pcre2_code> code(pcre2().pcre2_compile_8(bytes_of(translated), translated.size(),
                                                 options | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C |
                                                     PCRE2_ALT_EXTENDED_CLASS,
                                                 &error, &offset, nullptr),
                         pcre2().pcre2_code_free_8);
  if (!code) {
    const bool like_glob = pattern.starts_with('*');
    fail(ErrorCode::usage, "\"{}\" is not a regular expression: {}{}", pattern, describe(error),
         like_glob ? "; for any text write .* instead of *" : "");
  }
  return code;
}

}  // namespace

struct Regex::Compiled {
  std::string pattern;
  Owned<pcre2_code> code;
};

Regex::Regex(std::string_view pattern) {
  Owned<pcre2_code> code = compile(pattern, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
  pcre2().pcre2_jit_compile_8(code.get(),
                              PCRE2_JIT_COMPLETE);  // If it fails, matching is only slower.
  compiled_ = std::make_shared<Compiled>(std::string(pattern), std::move(code));
}

bool Regex::matches(std::string_view text) const {
  thread_local const Owned<pcre2_match_data> match(pcre2().pcre2_match_data_create_8(1, nullptr),
                                                   pcre2().pcre2_match_data_free_8);
  std::string repaired;
  if (!is_utf8(text)) text = repaired = valid_utf8(text);
  const auto run = [&](std::uint32_t options) {
    return pcre2().pcre2_match_8(compiled_->code.get(), bytes_of(text), text.size(), 0,
                                 options | PCRE2_NO_UTF_CHECK, match.get(), nullptr);
  };
  int outcome = run(0);
  if (outcome == PCRE2_ERROR_JIT_STACKLIMIT) outcome = run(PCRE2_NO_JIT);
  if (outcome < PCRE2_ERROR_NOMATCH) {
    fail(ErrorCode::limit,
         "the regular expression \"{}\" is too costly on \"{}\" ({}); simplify it",
         compiled_->pattern, text, describe(outcome));
  }
  return outcome >= 0;
}

std::string replace_matches(std::string_view text, std::string_view pattern,
                            std::string_view replacement, bool all) {
  constexpr std::size_t max_growth = 4096;
  std::string result(text.size() + max_growth, '\0');
  PCRE2_SIZE length = result.size();
  const int outcome =
      pcre2().pcre2_substitute_8(compile(pattern, 0).get(), bytes_of(text), text.size(), 0,
                                 PCRE2_SUBSTITUTE_UNSET_EMPTY | (all ? PCRE2_SUBSTITUTE_GLOBAL : 0),
                                 nullptr, nullptr, bytes_of(replacement), replacement.size(),
                                 reinterpret_cast<PCRE2_UCHAR*>(result.data()), &length);
  if (outcome < 0) {
    fail(ErrorCode::usage, "cannot replace \"{}\" by \"{}\": {}", pattern, replacement,
         describe(outcome));
  }
  result.resize(length);
  return result;
}

std::string quote_regex(std::string_view text) {
  std::string quoted;
  for (const char byte : text) {
    const bool plain = static_cast<unsigned char>(byte) >= 0x80 || (byte >= '0' && byte <= '9') ||
                       (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
    if (!plain) quoted += '\\';
    quoted += byte;
  }
  return quoted;
}

}  // namespace howdah
