#include "cli/completion/candidates.h"

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "cli/about.h"
#include "cli/completion/paths.h"
#include "cli/flags.h"
#include "ops/connection/database.h"
#include "ops/options/binding.h"
#include "ops/options/common.h"

namespace howdah::cli {
namespace {

using Words = std::vector<std::string>;

/// A file that is missing or broken offers none.
Words connection_names(bool clusters, bool databases, std::string_view suffix = {}) {
  Words names;
  for (const ListedConnection& listed :
       attempt(list_connections).value_or(std::vector<ListedConnection>())) {
    if (!listed.error && (is_database(listed.connection) ? databases : clusters)) {
      names.push_back(listed.connection.name + std::string(suffix));
    }
  }
  return names;
}

Words command_names(Words others) {
  for (const RegisteredCommand& command : registered_commands()) others.emplace_back(command.name);
  return others;
}

/// Offers those of `words` that start with `typed`, each after `prefix`.
void offer_matching(const Offer& offer, Words words, std::string_view typed,
                    std::string_view prefix = {}) {
  std::erase_if(words, [&](const std::string& word) { return !word.starts_with(typed); });
  for (std::string& word : words) word.insert(0, prefix);
  offer(words);
}

/// A command's arguments so far. Unlike the real parser, it takes whatever is unfinished or wrong.
class TypedCommand {
 public:
  TypedCommand(std::string_view name, std::span<const std::string> arguments) : name_(name) {
    for (const FlagGroup& group : flag_groups(find_command(name).make())) {
      specs_.insert(specs_.end(), group.specs.begin(), group.specs.end());
    }
    for (const std::string& argument : arguments) take(argument);
  }

  [[nodiscard]] bool complete(std::string_view word, const Offer& offer) const {
    if (awaited_ != nullptr) return complete_value(*awaited_, word, {}, offer);
    if (!is_flag(word)) {
      const OptionSpec* spec = taking_many_ != nullptr ? taking_many_ : next_operand();
      return spec == nullptr || complete_value(*spec, word, {}, offer);
    }
    const std::size_t value = word.find('=') + 1;
    if (const OptionSpec* spec = value > 0 ? find_flag(word) : nullptr) {
      return complete_value(*spec, word.substr(value), word.substr(0, value), offer);
    }
    Words flags;
    for (const OptionSpec& spec : specs_) {
      if (!spec.positional) flags.push_back(display_name(spec));
    }
    offer_matching(offer, flags, word);
    return true;
  }

 private:
  [[nodiscard]] bool is_flag(std::string_view word) const {
    return !flags_ended_ && word.starts_with('-');
  }

  [[nodiscard]] const OptionSpec* find_flag(std::string_view word) const {
    const auto found = std::ranges::find(specs_, word.substr(0, word.find('=')), display_name);
    return found == specs_.end() ? nullptr : &*found;
  }

  [[nodiscard]] const OptionSpec* next_operand() const {
    const auto found = std::ranges::find_if(specs_, [this](const OptionSpec& spec) {
      return spec.positional && (spec.is_list || !values_.contains(spec.name));
    });
    return found == specs_.end() ? nullptr : &*found;
  }

  void take(const std::string& argument) {
    if (awaited_ != nullptr) return give(*std::exchange(awaited_, nullptr), argument);
    if (!is_flag(argument)) {
      if (const OptionSpec* spec = next_operand()) give(*spec, argument);
      return;
    }
    flags_ended_ = argument == "--";
    if (argument.starts_with("-D") && argument.size() > 2) {
      return values_["D"].push_back(argument.substr(2));
    }
    const OptionSpec* spec = find_flag(argument);
    taking_many_ =
        spec != nullptr && spec->takes_many && next_operand() == nullptr ? spec : nullptr;
    if (spec == nullptr || spec->kind == ValueKind::flag) return;
    if (argument.contains('=')) return give(*spec, argument.substr(argument.find('=') + 1));
    awaited_ = spec;
  }

  void give(const OptionSpec& spec, std::string text) {
    if (text.starts_with("~/")) text.replace(0, 1, environment_variable("HOME").value_or("~"));
    values_[std::string(spec.name)].push_back(std::move(text));
  }

  [[nodiscard]] bool complete_value(const OptionSpec& spec, std::string_view typed,
                                    std::string_view prefix, const Offer& offer) const {
    const bool is_path = spec.kind == ValueKind::path || spec.kind == ValueKind::path_template;
    if (spec.kind == ValueKind::local_path || (is_path && typed.starts_with('~'))) return false;
    if (is_path && spec.positional) {
      if (!typed.contains('/')) offer_matching(offer, connection_names(true, false, ":/"), typed);
      const Client client(Binding(client_declaration(), values_, false).options());
      offer(paths_starting_with(client, typed));
    } else if (spec.value_name == "DATABASE") {
      offer_matching(offer, connection_names(false, true), typed, prefix);
    } else if (name_ == "connection" && spec.name == "name") {
      offer_matching(offer, connection_names(true, true), typed);
    } else {
      offer_matching(offer, {spec.choices.begin(), spec.choices.end()}, typed, prefix);
    }
    return true;
  }

  std::string_view name_;
  std::vector<OptionSpec> specs_;
  OptionValues values_;
  /// The flag whose value comes next.
  const OptionSpec* awaited_ = nullptr;
  const OptionSpec* taking_many_ = nullptr;
  bool flags_ended_ = false;
};

}  // namespace

bool offer_candidates(std::span<const std::string> words, const Offer& offer) {
  if (words.empty()) return true;
  const std::string& word = words.back();
  if (words.size() == 1) {
    const Words flags{"--help", "--version"};
    offer_matching(offer, word.starts_with('-') ? flags : command_names({"help", "completion"}),
                   word);
  } else if (words[0] == "completion") {
    offer_matching(offer, {"bash", "zsh", "fish"}, word);
  } else if (words[0] == "help") {
    if (words[words.size() - 2] == "--man-dir") return false;
    offer_matching(offer, command_names({"--man", "--man-dir"}), word);
  } else {
    return TypedCommand(words[0], words.subspan(1, words.size() - 2)).complete(word, offer);
  }
  return true;
}

}  // namespace howdah::cli
