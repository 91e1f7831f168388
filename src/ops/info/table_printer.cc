#include <algorithm>
#include <array>
#include <vector>

#include "base/size.h"
#include "base/text.h"
#include "ops/info/printers.h"

namespace howdah {
namespace {

/// The entries shown for each directory. Smaller ones share a row.
constexpr std::size_t max_children = 20;

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

class Histogram {
 public:
  void add(std::uint64_t size) {
    Bucket& bucket = buckets_.at(
        static_cast<std::size_t>(std::ranges::upper_bound(limits, size) - limits.begin()));
    ++bucket.files;
    bucket.size += size;
  }

  /// From the first bucket that holds files to the last.
  void print(Output& out) const {
    std::span<const Bucket> used = buckets_;
    while (!used.empty() && used.front().files == 0) used = used.subspan(1);
    while (!used.empty() && used.back().files == 0) used = used.first(used.size() - 1);
    if (used.empty()) return;
    const std::uint64_t most = std::ranges::max(used, {}, &Bucket::files).files;
    out.write("\nFile sizes\n");
    for (const Bucket& bucket : used) {
      out.write(fmt::format("{:>10} {} {:<15} {:>10}\n", bucket.label,
                            share_bar(bucket.files, most), count_of(bucket.files, "file", "files"),
                            human_size(bucket.size)));
    }
  }

 private:
  struct Bucket {
    std::string_view label;
    std::uint64_t files = 0;
    std::uint64_t size = 0;
  };

  static constexpr std::array<std::uint64_t, 7> limits{
      1, 1U << 10U, 64U << 10U, 1U << 20U, 16U << 20U, 128U << 20U, 1U << 30U};
  std::array<Bucket, limits.size() + 1> buckets_{{{.label = "empty"},
                                                  {.label = "< 1 KiB"},
                                                  {.label = "< 64 KiB"},
                                                  {.label = "< 1 MiB"},
                                                  {.label = "< 16 MiB"},
                                                  {.label = "< 128 MiB"},
                                                  {.label = "< 1 GiB"},
                                                  {.label = ">= 1 GiB"}}};
};

struct Row {
  /// None for a directory that was not entered.
  std::optional<std::uint64_t> size;
  std::string label;
  std::size_t depth = 0;
  bool is_last = false;
};

/// An entry's row, then the rows below it.
using Branch = std::vector<Row>;

std::string label_of(const InfoItem& item, bool is_root) {
  std::string label = terminal_safe(is_root ? item.entry.path : item.entry.name);
  if (item.entry.type == EntryType::link) return label + "  (link)";
  if (item.entry.type == EntryType::file) return label;
  if (!label.ends_with('/')) label += '/';
  if (!item.totals) return label + (item.error != nullptr ? "  (unreadable)" : "  (not entered)");
  return fmt::format(
      "{}  ({}, {}{})", label, count_of(item.totals->files, "file", "files"),
      count_of(item.totals->directories, "directory", "directories"),
      item.unreadable.empty() ? "" : fmt::format(", {} unreadable", item.unreadable.size()));
}

std::optional<std::uint64_t> size_of(const InfoItem& item) {
  if (item.entry.type != EntryType::directory) return item.entry.size;
  return item.totals.transform([](const TreeTotals& totals) { return totals.size; });
}

/// What is kept of a directory's children while it is walked.
struct Children {
  /// Largest first.
  std::vector<Branch> largest;
  std::uint64_t count = 0;
  std::uint64_t size = 0;
};

class TablePrinter final : public InfoVisitor {
 public:
  TablePrinter(std::size_t max_depth, Output& out) : max_depth_(max_depth), out_(&out) {}

  void counted(const Entry& entry) override {
    if (entry.type == EntryType::file) histogram_.add(entry.size);
  }

  void enter(const Entry& /*directory*/) override { open_.emplace_back(); }

  void leave(const InfoItem& directory) override {
    Children children = std::move(open_.back());
    open_.pop_back();
    add(directory, std::move(children));
  }

  void leaf(const InfoItem& item) override { add(item, {}); }

 private:
  void add(const InfoItem& item, Children children) {
    if (open_.size() > max_depth_) return;
    if (open_.empty()) {
      print(branch_of(item, std::move(children)));
      return;
    }
    Children& siblings = open_.back();
    const std::optional<std::uint64_t> size = size_of(item);
    ++siblings.count;
    siblings.size += size.value_or(0);
    std::vector<Branch>& largest = siblings.largest;
    const auto place = std::ranges::upper_bound(largest, size, std::greater(),
                                                [](const Branch& other) { return other[0].size; });
    if (place == largest.end() && largest.size() == max_children) return;
    largest.insert(place, branch_of(item, std::move(children)));
    if (largest.size() > max_children) largest.pop_back();
  }

  [[nodiscard]] Branch branch_of(const InfoItem& item, Children children) const {
    const std::size_t depth = open_.size();
    Branch rows{{.size = size_of(item), .label = label_of(item, depth == 0), .depth = depth}};
    if (depth == max_depth_ || !item.totals) return rows;

    std::vector<Branch>& below = children.largest;
    const auto add_row = [&](std::uint64_t size, std::string label) {
      below.push_back({{.size = size, .label = std::move(label), .depth = depth + 1}});
    };
    if (children.count > below.size()) {
      std::uint64_t rest = children.size;
      for (const Branch& branch : below) rest -= branch[0].size.value_or(0);
      add_row(rest, fmt::format("({} more)", children.count - below.size()));
    }
    if (item.totals->size > children.size) {
      add_row(item.totals->size - children.size, "(hidden by filters)");
    }
    if (!below.empty()) below.back()[0].is_last = true;
    for (Branch& branch : below) std::ranges::move(branch, std::back_inserter(rows));
    return rows;
  }

  void print(const Branch& rows) const {
    const std::uint64_t whole = rows[0].size.value_or(0);
    std::vector<std::string_view> guides;
    for (const Row& row : rows) {
      guides.resize(row.depth);
      if (!guides.empty()) guides.back() = row.is_last ? "└─ " : "├─ ";
      std::string line = fmt::format("{:>10} {} ", row.size ? human_size(*row.size) : "-",
                                     share_bar(row.size.value_or(0), whole));
      for (const std::string_view guide : guides) line += guide;
      out_->write(line.append(row.label).append("\n"));
      if (!guides.empty()) guides.back() = row.is_last ? "   " : "│  ";
    }
    if (rows.size() > 1 || max_depth_ == 0) histogram_.print(*out_);
  }

  std::size_t max_depth_;
  Output* out_;
  std::vector<Children> open_;
  Histogram histogram_;
};

}  // namespace

std::unique_ptr<InfoVisitor> make_table_printer(std::uint32_t depth, Output& out) {
  return std::make_unique<TablePrinter>(depth, out);
}

}  // namespace howdah
