#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rows/row.h"
#include "rows/text/layout.h"

namespace howdah::rows {

/// Turns typed values from the forms of column_type.h into those of a dialect, or back. A time or
/// number that it does not recognise, such as `infinity`, stays as it is. Thread-safe.
class TypeForms {
 public:
  enum class Direction : std::uint8_t { read, write };
  enum class Outcome : std::uint8_t { same, appended, null, bad };
  using Rule = Outcome (*)(std::string_view value, std::string& out);

  TypeForms(Syntax syntax, const Columns& columns, Direction direction);

  /// Whether no column has another form in the dialect.
  [[nodiscard]] bool is_idle() const { return rules_.empty(); }
  /// Gives `sink` the same rows in the other forms. Throws BadRow.
  void rewrite(const Batch& batch, const BatchSink& sink) const;

 private:
  struct ColumnRule {
    std::size_t column;
    Rule rule;
    std::string refusal;
  };

  std::vector<ColumnRule> rules_;
};

constexpr bool is_number(Type type) { return type >= Type::int8 && type <= Type::decimal; }

/// "the value in column ... `cause`", for a BadRow.
std::string about_value(const Columns& columns, std::size_t column, std::string_view cause);

}  // namespace howdah::rows
