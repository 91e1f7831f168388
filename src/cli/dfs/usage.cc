// Space: -du, -count and -df.

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/text.h"
#include "cli/dfs/formats.h"
#include "cli/dfs/tree.h"
#include "cli/dfs/verbs.h"
#include "store/hdfs_features.h"

namespace howdah::cli::dfs {
namespace {

using Rows = std::vector<std::vector<std::string>>;

Usage::Totals totals_of(const Usage& usage, bool without_snapshots) {
  if (!without_snapshots) return usage.all;
  return {.length = usage.all.length - usage.in_snapshots.length,
          .files = usage.all.files - usage.in_snapshots.files,
          .directories = usage.all.directories - usage.in_snapshots.directories,
          .space = usage.all.space - usage.in_snapshots.space};
}

void du(Shell& shell) {
  const Flags flags = shell.arguments.take_flags({.flags = "h s v x", .least = 0});
  if (shell.arguments.words.empty()) shell.arguments.words.emplace_back(".");
  const bool for_people = flags.contains("h");
  Rows rows;
  const auto add_row = [&](const Item& item) {
    shell.then(usage_of(item), [&, shown = item.shown](Result<Usage> usage) {
      const Usage::Totals totals = totals_of(unwrap(std::move(usage)), flags.contains("x"));
      rows.push_back(
          {format_size(totals.length, for_people), format_size(totals.space, for_people), shown});
    });
  };
  shell.each([&](const Item& item) {
    if (flags.contains("s") || !item.is_directory()) return add_row(item);
    descend(shell, item, {.visit = add_row, .is_recursive = false});
  });
  if (!rows.empty() && flags.contains("v")) {
    rows.insert(rows.begin(), {"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"});
  }
  shell.print(format_table(rows));
}

void dus(Shell& shell) {
  shell.arguments.words.emplace_front("-s");
  du(shell);
}

std::vector<std::string> storage_types(const std::string& list) {
  if (list.empty() || to_lower(list) == "all")
    return {"SSD", "DISK", "ARCHIVE", "PROVIDED", "NVDIMM"};
  std::vector<std::string> types;
  for (const std::string_view given : split(list, ',')) {
    std::string& type = types.emplace_back(given);
    for (char& letter : type)
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    if (!std::ranges::contains(storage_type_names, type)) {
      misuse("No enum constant org.apache.hadoop.fs.StorageType." + type);
    }
  }
  return types;
}

/// The columns of -count, for its header and its lines alike.
class Count {
 public:
  explicit Count(const Flags& flags)
      : flags_(flags), has_quotas_(flags.contains("q") || flags.contains("u")) {
    if (has_quotas_ && flags.contains("t")) types_ = storage_types(flags.at("t"));
  }

  [[nodiscard]] bool has_quotas() const { return has_quotas_; }
  [[nodiscard]] bool needs_only_quotas() const {
    return !has_totals() && !flags_.contains("e") && !flags_.contains("s");
  }

  /// The header, if there is no `usage`.
  [[nodiscard]] std::string line(const std::optional<Usage>& usage, std::string_view path) const {
    std::string text;
    const Usage known = usage.value_or(Usage());
    const auto put = [&](std::size_t width, std::string_view title, std::string_view value) {
      text += fmt::format("{:>{}} ", usage ? value : title, width);
    };
    const auto put_quota = [&](std::size_t width, std::size_t rest_width, const std::string& title,
                               Usage::Quota quota) {
      put(width, title, quota.limit < 0 ? "none" : size(quota.limit));
      put(rest_width, "REM_" + title, quota.limit < 0 ? "inf" : size(quota.limit - quota.used));
    };
    for (const std::string& type : types_) {
      const auto quota = known.by_storage_type.find(type);
      put_quota(14, 18, type + "_QUOTA",
                quota == known.by_storage_type.end() ? Usage::Quota() : quota->second);
    }
    if (has_quotas_ && types_.empty()) {
      put_quota(12, 15, "QUOTA", known.names.limit > 0 ? known.names : Usage::Quota());
      put_quota(15, 15, "SPACE_QUOTA", known.space);
    }
    if (has_totals()) {
      const Usage::Totals totals = totals_of(known, flags_.contains("x") && !has_quotas_);
      put(12, "DIR_COUNT", size(totals.directories));
      put(12, "FILE_COUNT", size(totals.files));
      put(18, "CONTENT_SIZE", size(totals.length));
    }
    if (flags_.contains("e")) {
      const std::string& policy = known.erasure_policy;
      put(20, "ERASURECODING_POLICY", policy == not_erasure_coded ? policy : "EC:" + policy);
    }
    if (flags_.contains("s")) {
      put(18, "SNAPSHOT_LENGTH", size(known.in_snapshots.length));
      put(24, "SNAPSHOT_FILE_COUNT", size(known.in_snapshots.files));
      put(24, "SNAPSHOT_DIR_COUNT", size(known.in_snapshots.directories));
      put(28, "SNAPSHOT_SPACE_CONSUMED", size(known.in_snapshots.space));
    }
    return text.append(path) + '\n';
  }

 private:
  [[nodiscard]] bool has_totals() const { return types_.empty() && !flags_.contains("u"); }
  [[nodiscard]] std::string size(std::int64_t number) const {
    return format_size(number, flags_.contains("h"));
  }

  const Flags& flags_;
  bool has_quotas_;
  std::vector<std::string> types_;
};

void count(Shell& shell) {
  const Flags flags =
      shell.arguments.take_flags({.flags = "q h v u x e s", .flags_with_value = "t"});
  const Count columns(flags);
  if (columns.has_quotas() && flags.contains("x")) {
    shell.print("q or u option is given, the -x option is ignored.\n");
  }
  if (flags.contains("v")) shell.print(columns.line(std::nullopt, "PATHNAME"));
  shell.each([&](const Item& item) {
    shell.then(usage_of(item, columns.needs_only_quotas()), [&](Result<Usage> usage) {
      shell.print(columns.line(unwrap(std::move(usage)), item.shown));
    });
  });
}

Capacity capacity_of(const Location& at) {
  if (const auto features = find_facet<HdfsFeatures>(at)) return (*features)->capacity().get();
  constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();
  if (!is_local(*at.store)) return {.total = endless, .free = endless};
  const std::filesystem::space_info disk = std::filesystem::space(at.path);
  return {.total = static_cast<std::int64_t>(disk.capacity),
          .used = static_cast<std::int64_t>(disk.capacity - disk.free),
          .free = static_cast<std::int64_t>(disk.free)};
}

void df(Shell& shell) {
  const bool for_people = shell.arguments.take_flags({.flags = "h", .least = 0}).contains("h");
  if (shell.arguments.words.empty()) shell.arguments.words.emplace_back("/");
  Rows rows{{"Filesystem", "Size", "Used", "Available", "Use%"}};
  const auto add_row = [&](const Location& at, std::string name) {
    const Capacity disk = capacity_of(at);
    const double share = static_cast<double>(disk.used) / static_cast<double>(disk.total);
    rows.push_back({std::move(name), format_size(disk.total, for_people),
                    format_size(disk.used, for_people), format_size(disk.free, for_people),
                    disk.total == 0 ? "NaN%" : fmt::format("{}%", std::lround(share * 100))});
  };
  shell.each([&](const Item& item) {
    const std::vector<Item> points = mount_points(shell, item);
    if (points.empty())
      return add_row(item.at, item.store().url(is_local(item.store()) ? "/" : ""));
    if (rows.front().back() == "Use%") rows.front().emplace_back("Mounted on");
    for (const Item& point : points) {
      const Location real = real_location(point.at);
      add_row(real, real.url());
      rows.back().push_back(point.at.path);
    }
  });
  if (rows.size() > 1) shell.print(format_table(rows, 1, 5));
}

}  // namespace

Verbs usage_verbs() {
  return {
      {.name = "du",
       .synopsis = "[-s] [-h] [-v] [-x] <path> ...",
       .help = R"(
For each entry of a directory: its bytes, the bytes of all replicas, its path.

-s  one line for the directory itself
-h  sizes in K, M and G
-v  with a header
-x  without what only snapshots hold)",
       .run = du},
      {.name = "dus", .run = dus, .replacement = "du -s"},
      {.name = "count",
       .synopsis = "[-q] [-h] [-v] [-t [<storage type>]] [-u] [-x] [-e] [-s] <path> ...",
       .help = R"(
The directories, files and bytes at and below each path.

-q  first the quotas for names and for space, and what is left of each
-u  only those
-t  with -q or -u: the quotas of these storage types, or of all
-h  numbers in K, M and G
-v  with a header
-x  without what only snapshots hold
-e  with the erasure coding policy
-s  with what only snapshots hold)",
       .run = count},
      {.name = "df",
       .synopsis = "[-h] [<path> ...]",
       .help = "The size of a file system, and how much is used and free; with -h in K, M and G.",
       .run = df}};
}

}  // namespace howdah::cli::dfs
