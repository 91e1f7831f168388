#include "base/glob/matcher.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "base/text.h"

namespace howdah {
namespace {

using Kind = GlobToken::Kind;
constexpr std::size_t word_bits = 64;

bool accepts(const GlobToken& token, char32_t character) {
  if (token.kind == Kind::character) return character == token.character;
  if (token.kind == Kind::anything) return true;
  if (character == '/') return false;
  if (token.kind == Kind::star) return true;
  return token.negated != std::ranges::any_of(token.ranges, [&](const auto& range) {
           return range.first <= character && character <= range.second;
         });
}

bool repeats(const GlobToken& token) {
  return token.kind == Kind::star || token.kind == Kind::anything;
}

}  // namespace

char32_t take_character(std::string_view& text) {
  constexpr char32_t stray_bytes = 0xDC00;  // Surrogates, which UTF-8 cannot hold.
  char32_t character = static_cast<unsigned char>(text.front());
  std::size_t length = 1;
  if (character >= 0x80) {
    length = utf8_length(text);
    character = length == 0 ? stray_bytes + character : character & (0xFFU >> (length + 1));
    for (std::size_t i = 1; i < length; ++i) {
      character = (character << 6U) | (static_cast<unsigned char>(text[i]) & 0x3FU);
    }
  }
  text.remove_prefix(std::max<std::size_t>(length, 1));
  return character;
}

/// Allocates nothing for patterns of ordinary length.
class GlobMatcher::States {
 public:
  explicit States(std::size_t words) : size_(words), large_(words > small_.size() ? words : 0) {}

  std::span<Word> words() { return {large_.empty() ? small_.data() : large_.data(), size_}; }
  [[nodiscard]] std::span<const Word> words() const {
    return {large_.empty() ? small_.data() : large_.data(), size_};
  }

  void add(const Word* others) {
    for (Word& word : words()) word |= *others++;
  }

  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(words(), [](Word word) { return word == 0; });
  }

  /// Whether `test` holds for some position in the set; stops at the first.
  template <class Test>
  bool any(Test test) const {
    std::size_t base = 0;
    for (Word word : words()) {
      for (; word != 0; word &= word - 1) {
        if (test(base + static_cast<std::size_t>(std::countr_zero(word)))) return true;
      }
      base += word_bits;
    }
    return false;
  }

 private:
  std::array<Word, 4> small_{};
  std::size_t size_;
  std::vector<Word> large_;
};

GlobMatcher::GlobMatcher(const GlobTokens& tokens)
    : tokens_(tokens),
      words_((tokens.size() / word_bits) + 1),
      reach_((tokens.size() + 1) * words_) {
  link(tokens);
}

/// Fills `reach_`. Without reading a character one only ever moves forward, so going through the
/// pattern backwards finds each target complete.
void GlobMatcher::link(const GlobTokens& tokens) {
  const auto add_itself = [&](std::size_t at) {
    reach_[(at * words_) + (at / word_bits)] |= Word{1} << (at % word_bits);
  };
  const auto add = [&](std::size_t at, std::size_t target) {
    for (std::size_t i = 0; i < words_; ++i) {
      reach_[(at * words_) + i] |= reach_[(target * words_) + i];
    }
  };
  // For each open group: what follows it, then where its later alternatives start.
  std::vector<std::vector<std::size_t>> groups;
  add_itself(tokens.size());
  for (std::size_t at = tokens.size(); at-- > 0;) {
    const Kind kind = tokens[at].kind;
    if (kind == Kind::close) {
      groups.push_back({at + 1});
      add(at, at + 1);
    } else if (kind == Kind::next) {
      add(at, groups.back().front());
      groups.back().push_back(at + 1);
    } else if (kind == Kind::open) {
      groups.back().front() = at + 1;
      for (const std::size_t alternative : groups.back()) add(at, alternative);
      groups.pop_back();
    } else {
      add_itself(at);
      if (repeats(tokens[at])) add(at, at + 1);
    }
  }
}

void GlobMatcher::advance(const States& from, char32_t character, States& to) const {
  std::ranges::fill(to.words(), 0);
  from.any([&](std::size_t at) {
    if (at < tokens_.size() && accepts(tokens_[at], character)) {
      to.add(&reach_[(repeats(tokens_[at]) ? at : at + 1) * words_]);
    }
    return false;
  });
}

GlobMatcher::States GlobMatcher::run(std::string_view path, bool into_directory) const {
  States first(words_);
  States second(words_);
  States* now = &first;
  States* then = &second;
  now->add(reach_.data());
  bool slash = into_directory && !path.empty() && !path.ends_with('/');
  while ((!path.empty() || slash) && !now->empty()) {
    slash = slash && !path.empty();
    advance(*now, path.empty() ? U'/' : take_character(path), *then);
    std::swap(now, then);
  }
  return std::move(*now);
}

bool GlobMatcher::matches(std::string_view path) const {
  return run(path, false).any([&](std::size_t at) { return at == tokens_.size(); });
}

bool GlobMatcher::may_match_below(std::string_view directory) const {
  return run(directory, true).any([&](std::size_t at) { return at < tokens_.size(); });
}

bool GlobMatcher::matches_all_below(std::string_view directory) const {
  const std::size_t end = tokens_.size();
  return run(directory, true).any([&](std::size_t at) {
    return at < end && tokens_[at].kind == Kind::anything &&
           ((reach_[(at * words_) + (end / word_bits)] >> (end % word_bits)) & 1U) != 0;
  });
}

}  // namespace howdah
