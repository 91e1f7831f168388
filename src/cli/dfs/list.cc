#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>
#include <limits>
#include <map>

#include "base/glob/matcher.h"
#include "base/json.h"
#include "base/path.h"
#include "base/time.h"
#include "cli/dfs/formats.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

/// With '?' for control characters, marks without a shape, and what Unicode leaves unassigned.
std::string printable(std::string_view text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  constexpr auto unseen = std::to_array<std::pair<char32_t, char32_t>>({{0, 0x1f},
                                                                        {0x7f, 0x9f},
                                                                        {0xad, 0xad},
                                                                        {0x200b, 0x200f},
                                                                        {0x202a, 0x202e},
                                                                        {0x2060, 0x206f},
                                                                        {0xe000, 0xf8ff},
                                                                        {0xfeff, 0xfeff},
                                                                        {0xfff9, 0xfffb},
                                                                        {0xe0000, 0xe007f},
                                                                        {0xf0000, ~0U}});
  std::string result;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t code = take_character(text);
    const auto holds = [&](const auto& range) {
      return code >= range.first && code <= range.second;
    };
    const bool is_unseen = std::ranges::any_of(unseen, holds) ||
                           (unicode != nullptr && iswprint_l(code, unicode) == 0);
    result += is_unseen ? "?" : before.substr(0, before.size() - text.size());
  }
  return result;
}

class Listing {
 public:
  Listing(Shell& shell, const Flags& flags)
      : shell_(shell),
        flags_(flags),
        only_paths_(flags.contains("C")),
        for_people_(flags.contains("h")),
        hides_controls_(flags.contains("q")),
        by_access_(flags.contains("u")),
        shows_policy_(flags.contains("e") && !only_paths_) {}

  void list(const Item& item) {
    if (flags_.contains("e") && !find_facet<HdfsFeatures>(item.at)) {
      lacking(fmt::format("FileSystem {} does not support Erasure Coding", item.store().url("/")));
    }
    // A tree that cannot be counted fails before anything of it is printed.
    if (flags_.contains("e")) usage_of(item).get();
    if (flags_.contains("d") || !item.is_directory()) return print_all({&item, 1});
    if (flags_.contains("R")) return list_tree(item);
    std::vector<Item> items = children(shell_, item);
    if (!items.empty() && !only_paths_) shell_.print(fmt::format("Found {} items\n", items.size()));
    sort(items);
    print_all(items);
  }

 private:
  /// How far the widths cover a directory that is being listed.
  struct Level {
    std::size_t printed = 0;
    std::size_t measured = 0;
  };

  [[nodiscard]] Timestamp time_of(const Entry& entry) const {
    return (by_access_ ? entry.accessed : entry.modified).value_or(Timestamp());
  }

  void sort(std::vector<Item>& items) const {
    const bool by_time = flags_.contains("t");
    const bool is_reversed = flags_.contains("r");
    if (!by_time && !flags_.contains("S")) {
      if (is_reversed) std::ranges::reverse(items);
      return;
    }
    std::ranges::stable_sort(items, {}, [&](const Item& item) {
      const std::int64_t key = by_time ? time_of(item.entry).time_since_epoch().count()
                                       : static_cast<std::int64_t>(item.entry.size);
      return is_reversed ? key : -key;
    });
  }

  void print_all(std::span<const Item> items) {
    policy_width_ = 0;
    for (const Item& item : items) measure(item, item.entry);
    for (const Item& item : items) shell_.guard([&] { print(item); });
  }

  /// Java widens its columns for each hundred entries of a directory, before it prints them.
  void list_tree(const Item& root) {
    const bool is_sorted = flags_.contains("t") || flags_.contains("S") || flags_.contains("r");
    const std::size_t group = is_sorted ? std::numeric_limits<std::size_t>::max() : 100;
    std::vector<Level> levels;
    const auto look_ahead = [&](const Item& item, std::span<const Entry> ahead) {
      levels.resize(item.depth);
      Level& level = levels.back();
      if (level.printed++ < level.measured) return;
      ahead = ahead.first(std::min(ahead.size(), group - (level.measured % group) - 1));
      if (level.measured % group == 0) policy_width_ = 0;
      level.measured += 1 + ahead.size();
      measure(item, item.entry);
      for (const Entry& entry : ahead) measure(item, entry);
    };
    descend(shell_, root,
            {.visit = [this](const Item& item) { print(item); }, .look_ahead = look_ahead});
  }

  /// `entry` is that of `item`, or lies beside it.
  void measure(const Item& item, const Entry& entry) {
    if (only_paths_) return;
    const auto widen = [](std::size_t& width, std::size_t size) { width = std::max(width, size); };
    widen(replication_width_, fmt::format_int(entry.replication.value_or(1)).size());
    widen(size_width_, fmt::format_int(entry.size).size());
    widen(owner_width_, entry.owner.size());
    widen(group_width_, entry.group.size());
    if (!shows_policy_) return;
    const std::string path =
        &entry == &item.entry ? item.at.path : join_path(parent_path(item.at.path), entry.name);
    const auto features =
        facet<HdfsFeatures>({.at = {.store = item.at.store, .path = path}}, "erasure coding");
    const std::string& policy = policies_[path] =
        features->summary(features.path).get().erasure_policy;
    widen(policy_width_, policy.size());
  }

  void put_left(std::string_view text, std::size_t width) {
    line_.append(text);
    if (width > 0) line_.append(width + 1 - std::min(width, text.size()), ' ');
  }

  void put_right(std::string_view text, std::size_t width) {
    line_.append(width - std::min(width, text.size()), ' ').append(text) += ' ';
  }

  void put_time(Timestamp time) {
    const auto minute = std::chrono::floor<std::chrono::minutes>(time);
    if (minute != minute_) time_ = local_time(time, "%F %H:%M ");
    minute_ = minute;
    line_ += time_;
  }

  void print(const Item& item) {
    const Entry& entry = item.entry;
    line_.clear();
    if (!only_paths_) {
      line_ += item.is_directory() ? 'd' : '-';
      line_.append(permissions_text(mode_of(entry))) += entry.has_acl ? '+' : ' ';
      put_right(item.is_file() ? std::to_string(entry.replication.value_or(1)) : "-",
                replication_width_);
      put_left(entry.owner, owner_width_);
      put_left(entry.group, group_width_);
      if (const auto policy = policies_.extract(item.at.path))
        put_left(policy.mapped(), policy_width_);
      put_right(format_size(static_cast<std::int64_t>(entry.size), for_people_), size_width_);
      put_time(time_of(entry));
    }
    if (hides_controls_ && !only_paths_) {
      line_ += printable(item.shown);
    } else {
      line_ += item.shown;
    }
    shell_.print(line_ += '\n');
  }

  Shell& shell_;
  const Flags& flags_;
  bool only_paths_;
  bool for_people_;
  bool hides_controls_;
  bool by_access_;
  bool shows_policy_;
  std::size_t replication_width_ = 3;
  std::size_t size_width_ = 10;
  std::size_t owner_width_ = 0;
  std::size_t group_width_ = 0;
  std::size_t policy_width_ = 0;
  /// Of the entries that are measured and not yet printed.
  std::map<std::string, std::string> policies_;
  std::string line_;
  std::optional<std::chrono::sys_time<std::chrono::minutes>> minute_;
  std::string time_;
};

void ls(Shell& shell) {
  const Flags flags = shell.arguments.take_flags({.flags = "C d h q R r t S u e", .least = 0});
  if (shell.arguments.words.empty()) shell.arguments.words.emplace_back(".");
  Listing listing(shell, flags);
  shell.each([&](const Item& item) { listing.list(item); });
}

void lsr(Shell& shell) {
  shell.arguments.words.emplace_front("-R");
  ls(shell);
}

}  // namespace

Verbs list_verbs() {
  return {{.name = "ls",
           .synopsis = "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [-e] [<path> ...]",
           .help = R"(
Lists directories, by default your home. A line has the mode, the number of
replicas, owner, group, size, time of the last change, and path.

-C  only the paths
-d  a directory itself, not what it holds
-h  sizes in K, M and G
-q  ? for characters that cannot be seen
-R  everything below
-t  newest first
-S  largest first
-r  in the opposite order
-u  the time of the last access in place of the last change
-e  with each erasure coding policy)",
           .run = ls},
          {.name = "lsr", .run = lsr, .replacement = "ls -R"}};
}

}  // namespace howdah::cli::dfs
