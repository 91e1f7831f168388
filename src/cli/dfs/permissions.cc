// -chmod, -chown and -chgrp.

#include <algorithm>
#include <array>

#include "base/text.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/attributes.h"

namespace howdah::cli::dfs {
namespace {

/// Takes the characters at the start of `text` that are among `allowed`.
std::string_view take_run(std::string_view& text, std::string_view allowed) {
  const std::string_view run = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(run.size());
  return run;
}

/// Hadoop's modes. Unlike chmod(1), of two clauses for the same people only the last counts.
class ModeChange {
 public:
  explicit ModeChange(const std::string& text) {
    if (!read_octal(trim(text)) && !read_clauses(trim(text))) {
      misuse(fmt::format("chmod : mode '{}' does not match the expected pattern.", text));
    }
  }

  [[nodiscard]] std::uint16_t applied_to(const Entry& entry) const {
    const unsigned old = mode_of(entry);
    const bool may_run = entry.type == EntryType::directory || (old & 0111U) != 0;
    unsigned mode = 0;
    for (unsigned digit = 0; digit < digits_.size(); ++digit) {
      mode |= digits_.at(digit).applied_to((old >> (3 * digit)) & 07U, may_run) << (3 * digit);
    }
    return static_cast<std::uint16_t>(mode);
  }

 private:
  struct Digit {
    char operation = '+';
    unsigned rights = 0;
    /// 'X': execute is given only to a directory, or a file that someone may run.
    bool is_conditional = false;

    [[nodiscard]] unsigned applied_to(unsigned old, bool may_run) const {
      unsigned now = rights;
      if (operation != '=') now = operation == '+' ? old | rights : old & ~rights;
      return is_conditional && !may_run ? now & ~1U : now;
    }
  };

  bool read_octal(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    const std::string digits = (text.size() == 3 ? "0" : "") + std::string(text);
    if (digits.size() != 4 || digits.front() > '1' ||
        digits.find_first_not_of("01234567") != std::string::npos) {
      return false;
    }
    for (std::size_t i = 0; i < digits_.size(); ++i) {
      digits_.at(i) = {.operation = '=', .rights = static_cast<unsigned>(digits[3 - i] - '0')};
    }
    return true;
  }

  bool read_clauses(std::string_view text) {
    for (;;) {
      const std::string_view who = take_run(text, "ugoa");
      const std::string_view operations = take_run(text, "+=-");
      const std::string_view what = take_run(text, "rwxXt");
      if (operations.empty() || what.empty()) return false;
      set(who, operations.back(), what);
      const bool has_comma = take_run(text, ", \t").contains(',');
      if (text.empty() || !has_comma) return text.empty();
    }
  }

  void set(std::string_view who, char operation, std::string_view what) {
    const auto bit = [&](char letter, unsigned value) { return what.contains(letter) ? value : 0; };
    const Digit digit{.operation = operation,
                      .rights = bit('r', 4) | bit('w', 2) | bit('x', 1) | bit('X', 1),
                      .is_conditional = what.contains('X')};
    if (who.find_first_not_of('a') == std::string_view::npos) who = "ugo";
    if (who.contains('u')) digits_[2] = digit;
    if (who.contains('g')) digits_[1] = digit;
    if (!who.contains('o')) return;
    digits_[0] = digit;
    digits_[3] = {.operation = operation, .rights = bit('t', 1)};
  }

  /// For others, the group, the owner, and the sticky bit.
  std::array<Digit, 4> digits_;
};

// Java's object stores take both changes and do nothing, so scripts count on that.

void chmod(Shell& shell) {
  const Flags flags = shell.arguments.take_flags({.flags = "R", .least = 2, .keeps_unknown = true});
  const ModeChange mode(shell.arguments.take_first());
  const auto change = [&](const Item& item) {
    const std::uint16_t wanted = mode.applied_to(item.entry);
    const auto attributes = find_facet<Attributes>(item.at);
    if (!attributes || wanted == mode_of(item.entry)) return Future<void>();
    return (*attributes)->set_mode(attributes->path, wanted);
  };
  const auto locks_out = [&](const Entry& entry) {
    constexpr unsigned needed_to_list = 0500;
    return (mode.applied_to(entry) & needed_to_list) != needed_to_list;
  };
  change_trees(shell, {.change = change,
                       .is_recursive = flags.contains("R"),
                       .doing = "changing permissions of",
                       .changes_access = locks_out});
}

bool is_name(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("-+_./@").contains(static_cast<char>(letter));
  });
}

void change_owners(Shell& shell, bool recursive, std::string_view owner, std::string_view group) {
  const auto change = [&](const Item& item) {
    const std::string new_owner(owner == item.entry.owner ? "" : owner);
    const std::string new_group(group == item.entry.group ? "" : group);
    const auto attributes = find_facet<Attributes>(item.at);
    if (!attributes || (new_owner.empty() && new_group.empty())) return Future<void>();
    return (*attributes)->set_owner(attributes->path, new_owner, new_group);
  };
  change_trees(shell,
               {.change = change, .is_recursive = recursive, .doing = "changing ownership of"});
}

void chown(Shell& shell) {
  const bool recursive = !shell.arguments.take_flags({.flags = "R", .least = 2}).empty();
  const std::string given = shell.arguments.take_first();
  const std::string_view both = trim(given);
  const std::string_view owner = both.substr(0, both.find(':'));
  const std::string_view group = both.substr(std::min(owner.size() + 1, both.size()));
  if (!is_name(owner) || !is_name(group)) {
    misuse(fmt::format("'{}' does not match expected pattern for [owner][:group].", given));
  }
  if (owner.empty() && group.empty())
    misuse(fmt::format("'{}' does not specify owner or group.", given));
  change_owners(shell, recursive, owner, group);
}

void chgrp(Shell& shell) {
  const bool recursive = !shell.arguments.take_flags({.flags = "R", .least = 2}).empty();
  const std::string given = shell.arguments.take_first();
  if (trim(given).empty() || !is_name(trim(given))) {
    misuse(fmt::format("'{}' does not match expected pattern for group", given));
  }
  change_owners(shell, recursive, "", trim(given));
}

}  // namespace

Verbs permission_verbs() {
  return {{.name = "chmod",
           .synopsis = "[-R] <MODE[,MODE]... | OCTALMODE> PATH...",
           .help = R"(
Sets modes; with -R also of all below. A mode is octal, as in 750 or 1777, or
clauses such as u+w,go=rX of the letters ugoa, one of +-= and the letters rwxXt.)",
           .run = chmod,
           .changes = true},
          {.name = "chown",
           .synopsis = "[-R] [OWNER][:[GROUP]] PATH...",
           .help = "Sets the owner, the group or both; with -R also of all below.",
           .run = chown,
           .changes = true},
          {.name = "chgrp",
           .synopsis = "[-R] GROUP PATH...",
           .help = "Sets the group; with -R also of all below.",
           .run = chgrp,
           .changes = true}};
}

}  // namespace howdah::cli::dfs
