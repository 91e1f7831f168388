#include "rows/text/scanner.h"

#include <algorithm>

// Highway compiles this file once for each instruction set. Left out are those that add nothing
// here, and those whose vectors have no fixed size.
#define HWY_DISABLED_TARGETS                                                                   \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_SVE | \
   HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rows/text/scanner.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace howdah::rows::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each byte of a block, the first byte in the lowest.
using Bits = std::uint64_t;
constexpr std::size_t block_size = 64;
using Rules = Scanner::Rules;

HWY_INLINE Bits find_byte(const char* block, char wanted) {
  const hn::CappedTag<std::uint8_t, block_size> tag;
  const auto pattern = hn::Set(tag, static_cast<std::uint8_t>(wanted));
  Bits found = 0;
  HWY_UNROLL(4)
  for (std::size_t at = 0; at < block_size; at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(block) + at);
    found |= hn::BitsFromMask(tag, hn::Eq(bytes, pattern)) << at;
  }
  return found;
}

/// Each bit becomes the parity of the bits up to it.
HWY_INLINE Bits running_parity(Bits bits) {
  HWY_UNROLL(6)
  for (unsigned shift = 1; shift < block_size; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// The bytes that a backslash escapes. Subtracting carries through each run of backslashes, and so
/// tells whether its length is odd.
HWY_INLINE Bits find_escaped(Bits backslashes, std::size_t size, Scanner::State& state) {
  constexpr Bits odd = 0xaaaa'aaaa'aaaa'aaaa;
  const Bits unescaped = backslashes & ~state.after_escape;
  const Bits marks = (((unescaped << 1U) | odd) - unescaped) ^ odd;
  const Bits escaped = marks ^ (backslashes | state.after_escape);
  state.after_escape = ((marks & backslashes) >> (size - 1)) & 1U;
  return escaped;
}

struct Block {
  /// Without the LF of a CRLF, inside quotes too.
  Bits line_ends;
  /// CRs and LFs outside quotes.
  Bits row_ends;
  /// Delimiters and `line_ends` outside quotes.
  Bits separators;
};

/// Classifies the first `size` bytes, 1 to 64, and moves `state` past them.
template <Rules rules>
HWY_INLINE Block classify(const char* bytes, std::size_t size, Scanner::State& state) {
  const Bits valid = ~Bits{0} >> (block_size - size);
  const Bits cr = find_byte(bytes, '\r') & valid;
  const Bits lf = find_byte(bytes, '\n') & valid;
  Bits delimiters = find_byte(bytes, state.delimiter) & valid;
  Bits quotes = 0;
  if constexpr (rules == Rules::double_quotes) {
    quotes = find_byte(bytes, '"') & valid;
  } else if constexpr (rules != Rules::nothing) {
    const Bits escaped = find_escaped(find_byte(bytes, '\\') & valid, size, state);
    if constexpr (rules == Rules::backslash) delimiters &= ~escaped;
    if constexpr (rules == Rules::single_quotes) quotes = find_byte(bytes, '\'') & valid & ~escaped;
  }

  // Take every quote as opening or closing. Where one would open in the middle of a field it is
  // text, and what follows it is judged again.
  Bits inside = 0;
  Bits may_open_next = 0;
  while (true) {
    inside = running_parity(quotes) ^ (0 - state.in_quotes);
    may_open_next = (cr | lf | delimiters | quotes) & ~inside;
    const Bits stray = quotes & inside & ~((may_open_next << 1U) | state.may_open);
    if (HWY_LIKELY(stray == 0)) break;
    quotes ^= stray & (0 - stray);
  }

  const Bits line_ends = cr | (lf & ~((cr << 1U) | state.after_cr));
  state.in_quotes = (inside >> (size - 1)) & 1U;
  state.may_open = (may_open_next >> (size - 1)) & 1U;
  state.after_cr = (cr >> (size - 1)) & 1U;
  const Bits hides_lines = rules == Rules::double_quotes ? inside : 0;
  return {.line_ends = line_ends,
          .row_ends = (cr | lf) & ~hides_lines,
          .separators = (line_ends & ~hides_lines) | (delimiters & ~inside)};
}

template <Rules rules>
Scanner::Lines lines_by(std::string_view text, std::size_t from, Scanner::State& saved) {
  Scanner::State state = saved;
  Scanner::Lines lines;
  for (std::size_t at = from; at < text.size(); at += block_size) {
    const Block block = classify<rules>(&text[at], std::min(block_size, text.size() - at), state);
    lines.count += hwy::PopCount(block.line_ends);
    const std::size_t end =
        at + block_size - hwy::Num0BitsAboveMS1Bit_Nonzero64(block.row_ends | 1U);
    lines.last_row_end = block.row_ends != 0 ? end : lines.last_row_end;
  }
  saved = state;
  return lines;
}

template <Rules rules>
std::size_t separators_by(std::string_view text, std::size_t from, std::uint32_t* offsets,
                          Scanner::State& saved) {
  constexpr std::size_t group = 12;
  constexpr Bits last_bit = Bits{1} << (block_size - 1);
  Scanner::State state = saved;
  std::size_t count = 0;
  for (std::size_t at = from; at < text.size(); at += block_size) {
    Bits bits =
        classify<rules>(&text[at], std::min(block_size, text.size() - at), state).separators;
    std::uint32_t* next = offsets + count;
    count += hwy::PopCount(bits);
    // Writing whole groups, surplus and all, keeps the branch predictable.
    do {
      HWY_UNROLL(12)
      for (std::size_t i = 0; i < group; ++i) {
        *next++ =
            static_cast<std::uint32_t>(at + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | last_bit));
        bits &= bits - 1;
      }
    } while (bits != 0);
  }
  saved = state;
  return count;
}

Scanner::Lines find_lines(std::string_view text, std::size_t from, Scanner::State& state) {
  return state.rules == Rules::double_quotes ? lines_by<Rules::double_quotes>(text, from, state)
                                             : lines_by<Rules::nothing>(text, from, state);
}

std::size_t find_separators(std::string_view text, std::size_t from, std::uint32_t* offsets,
                            Scanner::State& state) {
  switch (state.rules) {
    case Rules::double_quotes:
      return separators_by<Rules::double_quotes>(text, from, offsets, state);
    case Rules::single_quotes:
      return separators_by<Rules::single_quotes>(text, from, offsets, state);
    case Rules::backslash:
      return separators_by<Rules::backslash>(text, from, offsets, state);
    default:
      return separators_by<Rules::nothing>(text, from, offsets, state);
  }
}

}  // namespace
}  // namespace howdah::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace howdah::rows {

HWY_EXPORT(find_lines);
HWY_EXPORT(find_separators);

std::vector<std::int64_t> scanner_targets() { return hwy::SupportedAndGeneratedTargets(); }

Scanner::Scanner(const Layout& layout)
    : state_{.delimiter = layout.delimiter, .rules = Rules::nothing} {
  if (layout.syntax == Syntax::quoted) state_.rules = Rules::double_quotes;
  if (layout.syntax == Syntax::sqoop2) state_.rules = Rules::single_quotes;
  // A tab in a value has an escape of its own.
  if (layout.syntax == Syntax::escaped && layout.delimiter != '\t') state_.rules = Rules::backslash;
}

Scanner::Lines Scanner::find_lines(std::string_view text, std::size_t from) {
  return HWY_DYNAMIC_DISPATCH(find_lines)(text, from, state_);
}

std::size_t Scanner::find_separators(std::string_view text, std::size_t from,
                                     std::uint32_t* offsets) {
  return HWY_DYNAMIC_DISPATCH(find_separators)(text, from, offsets, state_);
}

}  // namespace howdah::rows
#endif
