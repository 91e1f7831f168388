// An operation's options are declared once, in a table that binds each to a field of its public
// struct. Flags, help and templates all come from that table.
//
//     const Declaration<ListOptions>& list_declaration() {
//       using O = ListOptions;
//       static const auto declaration =
//           Declaration<O>()
//               .add(&O::path, {.name = "path", .kind = ValueKind::path, .positional = true,
//                               .required = true, .help = "The directory to list"})
//               .add(&O::recursive, {.name = "recursive", .help = "Descend into directories"})
//               .add(&O::only, {.name = "only", .help = "Give one type of entry"},
//                    {{"files", Only::files}, {"dirs", Only::directories}});
//       return declaration;
//     }
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/time.h"

namespace howdah {

enum class ValueKind : std::uint8_t {
  text,
  /// A path in any store.
  path,
  /// One of the user's own files.
  local_path,
  /// A template that the operation expands itself.
  path_template,
  glob,
  regex,
  // The field's type gives these.
  flag,
  number,
  duration,
  choice,
};

struct OptionSpec {
  /// The flag without its dashes, and the key in a job. A single letter takes a single dash.
  std::string_view name;
  ValueKind kind = ValueKind::text;
  /// Given without a flag. Under `--stdin`, one of kind `path` defaults to "${path}".
  bool positional = false;
  bool required = false;
  /// The flag clears its field, as `--no-recurse` does.
  bool negated = false;
  /// Once the operand has been given, the flag takes every value that follows it.
  bool takes_many = false;
  /// The least that a number may be.
  std::uint64_t minimum = 0;
  /// What help calls the value; by default, its kind.
  std::string_view value_name;
  std::string_view help;

  // Filled in by `Declaration::add`.
  bool is_list = false;
  std::vector<std::string_view> choices;
};

/// Each of these throws `usage`.
bool parse_flag(std::string_view text);
std::uint64_t parse_number(std::string_view text, std::uint64_t minimum, std::uint64_t maximum);
std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& choices);

namespace detail {

/// A field holds one value, perhaps one, or a list of them.
template <class Field>
struct FieldShape {
  using Value = Field;
  static constexpr bool is_list = false;
};
template <class T>
struct FieldShape<std::optional<T>> : FieldShape<T> {};
template <class T>
struct FieldShape<std::vector<T>> : FieldShape<T> {
  static constexpr bool is_list = true;
};

template <class Value>
Value parse_value(const OptionSpec& spec, std::string_view text) {
  if constexpr (std::same_as<Value, bool>) {
    return parse_flag(text) != spec.negated;
  } else if constexpr (std::integral<Value>) {
    return static_cast<Value>(parse_number(text, spec.minimum, std::numeric_limits<Value>::max()));
  } else if constexpr (std::same_as<Value, std::chrono::milliseconds>) {
    return parse_duration(text);
  } else {
    return Value(text);
  }
}

template <class Value>
ValueKind kind_of(ValueKind declared) {
  if (std::same_as<Value, bool>) return ValueKind::flag;
  if (std::integral<Value>) return ValueKind::number;
  return std::same_as<Value, std::chrono::milliseconds> ? ValueKind::duration : declared;
}

}  // namespace detail

/// The options of struct `Options`. A field is named by a member pointer, or by a function that
/// gives a reference to it. It is a string, bool, whole number, duration or enum, or an optional
/// or vector of one.
template <class Options>
class Declaration {
  template <class Field>
  using Shape = detail::FieldShape<std::remove_cvref_t<std::invoke_result_t<Field, Options&>>>;

 public:
  template <class Field>
  Declaration&& add(Field field, OptionSpec spec) && {
    using Value = Shape<Field>::Value;
    spec.kind = detail::kind_of<Value>(spec.kind);
    return std::move(*this).add_parsed(field, std::move(spec), detail::parse_value<Value>);
  }

  /// An option that takes one of a few words.
  template <class Field>
  Declaration&& add(
      Field field, OptionSpec spec,
      std::vector<std::pair<std::string_view, typename Shape<Field>::Value>> choices) && {
    spec.kind = ValueKind::choice;
    for (const auto& choice : choices) spec.choices.push_back(choice.first);
    return std::move(*this).add_parsed(
        field, std::move(spec),
        [choices = std::move(choices)](const OptionSpec& own, std::string_view text) {
          return choices[parse_choice(text, own.choices)].second;
        });
  }

  /// An option with a syntax of its own: `parse(spec, text)` gives the value or throws `usage`.
  template <class Field, class Parse>
  Declaration&& add_parsed(Field field, OptionSpec spec, Parse parse) && {
    spec.is_list = Shape<Field>::is_list;
    specs_.push_back(std::move(spec));
    setters_.emplace_back([field, parse = std::move(parse)](Options& options, const OptionSpec& own,
                                                            const std::vector<std::string>& texts) {
      auto& target = std::invoke(field, options);
      if constexpr (Shape<Field>::is_list) {
        target.clear();
        for (const std::string& text : texts) target.push_back(parse(own, text));
      } else {
        target = parse(own, texts.back());
      }
    });
    return std::move(*this);
  }

  [[nodiscard]] const std::vector<OptionSpec>& specs() const { return specs_; }

  /// Sets option number `index` from the one or more texts given for it. Throws `usage`.
  void set(Options& options, std::size_t index, const std::vector<std::string>& texts) const {
    setters_[index](options, specs_[index], texts);
  }

 private:
  std::vector<OptionSpec> specs_;
  std::vector<std::function<void(Options&, const OptionSpec&, const std::vector<std::string>&)>>
      setters_;
};

}  // namespace howdah
