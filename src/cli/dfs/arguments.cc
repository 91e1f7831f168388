#include "cli/dfs/arguments.h"

#include <algorithm>

#include "base/number_in.h"
#include "base/text.h"
#include "cli/dfs/errors.h"

namespace howdah::cli::dfs {
namespace {

auto find_flag(std::deque<std::string>& words, std::string_view flag) {
  const auto end = std::ranges::find(words, "--");
  const auto found = std::find(words.begin(), end, flag);
  return found == end ? words.end() : found;
}

}  // namespace

Flags Arguments::take_flags(const Syntax& syntax) {
  Flags flags;
  for (auto word = words.begin(); word != words.end() && word->starts_with('-') && *word != "-";) {
    const std::string name = word->substr(1);
    if (name == "-") {
      words.erase(word);
      break;
    }
    const bool has_value = std::ranges::contains(split(syntax.flags_with_value, ' '), name);
    if (!has_value && !std::ranges::contains(split(syntax.flags, ' '), name)) {
      if (!syntax.keeps_unknown) misuse("Illegal option " + *word);
      ++word;
      continue;
    }
    word = words.erase(word);
    flags[name] = "";
    if (has_value && word != words.end() && words.size() > syntax.least &&
        !word->starts_with('-')) {
      flags[name] = *word;
      word = words.erase(word);
    }
  }
  if (words.size() < syntax.least) {
    misuse(fmt::format("Not enough arguments: expected {} but got {}", syntax.least, words.size()));
  }
  if (words.size() > syntax.most) {
    misuse(fmt::format("Too many arguments: expected {} but got {}", syntax.most, words.size()));
  }
  return flags;
}

bool Arguments::take_anywhere(std::string_view flag) {
  const auto found = find_flag(words, flag);
  if (found == words.end()) return false;
  words.erase(found);
  return true;
}

std::optional<std::string> Arguments::take_value_anywhere(std::string_view flag) {
  const auto found = find_flag(words, flag);
  if (found == words.end()) return std::nullopt;
  if (found + 1 == words.end()) misuse(fmt::format("option {} requires 1 argument.", flag));
  std::string value = std::move(found[1]);
  words.erase(found, found + 2);
  return value;
}

std::string Arguments::take_first() {
  std::string word = std::move(words.front());
  words.pop_front();
  return word;
}

std::string Arguments::take_last() {
  std::string word = std::move(words.back());
  words.pop_back();
  return word;
}

std::optional<std::int64_t> parse_number(std::string_view text, unsigned bits) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::optional<std::int64_t> number = number_in<std::int64_t>(text);
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() >> (64U - bits);
  if (!number || *number > most || *number < -most - 1) return std::nullopt;
  return number;
}

std::int64_t require_number(std::string_view text, unsigned bits) {
  const std::optional<std::int64_t> number = parse_number(text, bits);
  if (!number) misuse(fmt::format("For input string: \"{}\"", text));
  return *number;
}

}  // namespace howdah::cli::dfs
