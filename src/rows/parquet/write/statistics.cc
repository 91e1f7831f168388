#include "rows/parquet/write/statistics.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "rows/parquet/words.h"
#include "rows/parquet/write/column_values.h"

namespace howdah::rows::parquet {
namespace {

constexpr std::size_t max_bound = 1024;

template <class Number>
struct NumberKey {
  Number operator()(std::string_view bytes) const {
    Number number{};
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a value is as long as its number.
    std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }
};

/// Calls `use` with the function that makes a field's values comparable in Parquet's order.
template <class Use>
void with_key(const Field& field, Use use) {
  switch (field.physical) {
    case Physical::int32:
      return use(NumberKey<std::int32_t>());
    case Physical::int64:
      return use(NumberKey<std::int64_t>());
    case Physical::float32:
      return use(NumberKey<float>());
    case Physical::float64:
      return use(NumberKey<double>());
    case Physical::fixed:
      return use([](std::string_view decimal) {
        return std::pair(static_cast<signed char>(decimal.front()), decimal);
      });
    default:
      // The number settles most comparisons.
      return use([](std::string_view bytes) {
        return std::pair(std::byteswap(first_word(bytes.begin(), bytes.size())), bytes);
      });
  }
}

/// The format wants a bound of zero to take in both zeros.
template <class Float>
void set_sign_of_zero(std::string& bound, Float zero) {
  if (NumberKey<Float>()(bound) == 0) std::memcpy(bound.data(), &zero, sizeof zero);
}

}  // namespace

void Statistics::add(const Field& field, std::string_view plain) {
  if (plain.empty()) return;
  with_key(field, [&, width = width_of(field)](auto key_of) {
    std::string_view least = take_value(plain, width);
    std::string_view greatest = least;
    auto low = key_of(least);
    auto high = low;
    for (std::string_view value = least;; value = take_value(plain, width)) {
      const auto key = key_of(value);
      if constexpr (std::is_floating_point_v<decltype(low)>) {
        if (std::isnan(key)) is_spoilt_ = true;
      }
      if (key < low) std::tie(low, least) = std::pair(key, value);
      if (high < key) std::tie(high, greatest) = std::pair(key, value);
      if (plain.empty()) break;
    }
    widen(field, least, greatest);
  });
}

void Statistics::merge(const Field& field, const Statistics& other) {
  is_spoilt_ = is_spoilt_ || other.is_spoilt_;
  if (other.bounds_) widen(field, other.bounds_->least, other.bounds_->greatest);
}

void Statistics::widen(const Field& field, std::string_view least, std::string_view greatest) {
  is_spoilt_ = is_spoilt_ || least.size() > max_bound || greatest.size() > max_bound;
  if (is_spoilt_) return;
  if (!bounds_) bounds_ = {.least = std::string(least), .greatest = std::string(greatest)};
  Bounds& bounds = *bounds_;
  with_key(field, [&](auto key_of) {
    const auto is_less = [&](std::string_view left, std::string_view right) {
      // Only the key of a string reads padding, which these lack.
      const bool is_string =
          field.physical == Physical::bytes || field.physical == Physical::boolean;
      return is_string ? left < right : key_of(left) < key_of(right);
    };
    if (is_less(least, bounds.least)) bounds.least = least;
    if (is_less(bounds.greatest, greatest)) bounds.greatest = greatest;
    using Key = decltype(key_of(least));
    if constexpr (std::is_floating_point_v<Key>) {
      set_sign_of_zero(bounds.least, -Key{0});
      set_sign_of_zero(bounds.greatest, Key{0});
    }
  });
}

}  // namespace howdah::rows::parquet
