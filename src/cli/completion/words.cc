#include "cli/completion/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "base/text.h"

namespace howdah::cli {
namespace {

/// Takes what follows a backslash off `rest`, as $'...' and fish read it.
char take_escape(std::string_view& rest) {
  constexpr std::string_view letters = "abefnrtv";
  constexpr std::string_view meanings = "\a\b\x1b\f\n\r\t\v";
  const char first = rest.front();
  const bool is_hex = first == 'x' || first == 'X';
  const std::string_view digits = is_hex ? rest.substr(1, 2) : rest.substr(0, 3);
  unsigned number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, is_hex ? 16 : 8);
  rest.remove_prefix(error == std::errc() ? end - rest.begin() : 1);
  if (error == std::errc()) return static_cast<char>(number);
  return letters.contains(first) ? meanings[letters.find(first)] : first;
}

/// Takes a backslash's effect on `rest`, which is not empty, and gives the text that it stands for.
std::string take_backslash(std::string_view& rest, char quote, Shell shell) {
  const char next = rest.front();
  if (quote == '$' || (quote == 0 && shell == Shell::fish && next != '\n')) {
    return {take_escape(rest)};
  }
  const std::string_view in_single = shell == Shell::fish ? "'\\" : "";
  const std::string_view special = quote == '"' ? "\"\\$`\n" : in_single;
  if (quote != 0 && !special.contains(next)) return "\\";
  rest.remove_prefix(1);
  return next == '\n' ? std::string() : std::string{next};
}

}  // namespace

TypedLine split_line(std::string_view line, Shell shell) {
  TypedLine typed;
  bool in_word = false;
  while (!line.empty()) {
    const char c = line.front();
    line.remove_prefix(1);
    if (typed.quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      if (std::exchange(in_word, false)) typed.words.emplace_back();
      continue;
    }
    if (c == '\\') {
      if (!line.empty()) typed.words.back() += take_backslash(line, typed.quote, shell);
      in_word = in_word || !typed.words.back().empty();
      continue;
    }
    in_word = true;
    if (typed.quote != 0 && c == (typed.quote == '"' ? '"' : '\'')) {
      typed.quote = 0;
    } else if (typed.quote == 0 && (c == '\'' || c == '"')) {
      typed.quote = c;
    } else if (typed.quote == 0 && c == '$' && line.starts_with('\'') && shell != Shell::fish) {
      typed.quote = '$';
      line.remove_prefix(1);
    } else {
      typed.words.back() += c;
    }
  }
  return typed;
}

std::string quote_for_bash(std::string_view text, char quote) {
  const std::string close = quote == 0 ? "" : quote == '"' ? "\"" : "'";
  const std::string reopen = quote == '$' ? "$'" : close;
  std::string quoted;
  while (!text.empty()) {
    const std::string_view one = text.substr(0, std::max<std::size_t>(1, utf8_length(text)));
    text.remove_prefix(one.size());
    const auto byte = static_cast<unsigned char>(one.front());
    if (byte < ' ' || terminal_safe(one) != one) {
      quoted += close + "$'";
      for (const char c : one) quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
      quoted += "'" + reopen;
      continue;
    }
    const bool is_plain = quote == '\'' ? byte != '\''
                          : quote != 0  ? !std::string_view("\"'\\$`!").contains(one)
                                        : byte > 0x7f || std::isalnum(byte) != 0 ||
                                              std::string_view("/._-+,:=%").contains(one);
    quoted += is_plain ? std::string(one) : fmt::format("{}\\{}{}", close, one, reopen);
  }
  return quoted;
}

}  // namespace howdah::cli
