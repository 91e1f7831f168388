// The groupings of JSON output. In each, a directory's line comes after those of its contents.
#include <deque>
#include <vector>

#include "ops/info/json_members.h"
#include "ops/info/printers.h"
#include "ops/info/records.h"
#include "store/spool.h"

namespace howdah {
namespace {

constexpr std::string_view content_start = ",\"content\":[";

/// What the groupings share. The texts that it gives are valid until it gives the next.
class JsonPrinter : public InfoVisitor {
 public:
  JsonPrinter(const Records& records, InfoFormat format) : records_(records), format_(format) {}

 protected:
  Records& records() { return records_; }

  /// The members before `content`.
  std::string_view leading(const InfoItem& item) {
    text_.clear();
    JsonWriter json(text_);
    write_leading_members(json, item, format_);
    return text_;
  }

  /// The members after `content`, each after a comma.
  std::string_view trailing(const InfoItem& item) {
    text_.clear();
    JsonWriter json(text_);
    write_trailing_members(json.raw(""), item, format_);
    return text_;
  }

  /// The whole object without `content`, as an element of an array.
  std::string_view element(const InfoItem& item, bool is_first) {
    text_.assign(is_first ? "" : ",");
    JsonWriter json(text_);
    write_leading_members(json.begin_object(), item, format_);
    write_trailing_members(json, item, format_);
    json.end_object();
    return text_;
  }

  /// Prints the object without `content`.
  void print_alone(const InfoItem& item) {
    const std::string_view object = element(item, true);
    records_.open(item);
    records_.write(object.substr(1, object.size() - 2));
    records_.close();
  }

  /// Prints the object, whose elements `write_content` writes.
  template <class WriteContent>
  void print_with_content(const InfoItem& item, bool is_empty, WriteContent write_content) {
    records_.open(item);
    records_.write(leading(item));
    if (!is_empty || format_ == InfoFormat::jsonl) {  // NiFi leaves out an empty array.
      records_.write(content_start);
      write_content([this](std::string_view piece) { records_.write(piece); });
      records_.write("]");
    }
    records_.write(trailing(item));
    records_.close();
  }

 private:
  Records records_;
  InfoFormat format_;
  std::string text_;
};

/// One object for each entry.
class EntryPrinter final : public JsonPrinter {
 public:
  using JsonPrinter::JsonPrinter;

  void enter(const Entry& /*directory*/) override { ++depth_; }

  void leave(const InfoItem& directory) override {
    --depth_;
    leaf(directory);
  }

  void leaf(const InfoItem& item) override {
    print_alone(item);
    if (depth_ == 0) records().finish();
  }

 private:
  std::size_t depth_ = 0;
};

/// One object for each directory, with its children. They wait while deeper ones are printed.
class ParentPrinter final : public JsonPrinter {
 public:
  using JsonPrinter::JsonPrinter;

  void enter(const Entry& /*directory*/) override { starts_.push_back(children_.size()); }

  void leave(const InfoItem& directory) override {
    const std::uint64_t start = starts_.back();
    starts_.pop_back();
    print_with_content(directory, start == children_.size(), [&](const ByteSink& sink) {
      children_.read(start, children_.size(), sink);
    });
    children_.truncate(start);
    add_to_parent(directory);
  }

  void leaf(const InfoItem& item) override {
    if (starts_.empty() || item.error != nullptr) print_alone(item);
    add_to_parent(item);
  }

 private:
  void add_to_parent(const InfoItem& item) {
    if (!starts_.empty()) children_.append(element(item, starts_.back() == children_.size()));
  }

  Spool children_;
  /// Where each open directory's children start.
  std::vector<std::uint64_t> starts_;
};

/// One object for the tree, printed as it is walked since its totals come last.
class TreePrinter final : public JsonPrinter {
 public:
  using JsonPrinter::JsonPrinter;

  void enter(const Entry& directory) override {
    const InfoItem item{.entry = directory};
    depth_++ == 0 ? records().open(item) : records().write(is_first_ ? "{" : ",{");
    records().write(leading(item));
    records().write(content_start);
    is_first_ = true;
  }

  void leave(const InfoItem& directory) override {
    records().write("]");
    records().write(trailing(directory));
    --depth_ == 0 ? records().close() : records().write("}");
    is_first_ = false;
  }

  void leaf(const InfoItem& item) override {
    depth_ == 0 ? print_alone(item) : records().write(element(item, is_first_));
    is_first_ = false;
  }

 private:
  std::size_t depth_ = 0;
  bool is_first_ = true;
};

/// One object for the tree, with totals first. The text waits with a gap at the start of each
/// directory, and the gaps are filled as it is printed.
class TotalsFirstTreePrinter final : public JsonPrinter {
 public:
  using JsonPrinter::JsonPrinter;

  void enter(const Entry& /*directory*/) override {
    if (!open_.empty()) text_.append(is_first() ? "{" : ",{");
    open_.push_back(&gaps_.emplace_back(Gap{.position = text_.size()}));
  }

  void leave(const InfoItem& directory) override {
    const bool is_empty = is_first();
    Gap& gap = *open_.back();
    open_.pop_back();
    if (open_.empty()) {
      print_with_content(directory, is_empty, [this](const ByteSink& sink) { replay(sink); });
      return;
    }
    gap.begin = fillings_.size();
    fillings_.append(leading(directory));
    if (!is_empty) fillings_.append(content_start);
    gap.end = fillings_.size();
    text_.append(is_empty ? "}" : "]}");
  }

  void leaf(const InfoItem& item) override {
    open_.empty() ? print_alone(item) : text_.append(element(item, is_first()));
  }

 private:
  struct Gap {
    std::uint64_t position = 0;
    /// Its part of `fillings_`.
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  /// Whether the innermost directory has no element yet.
  [[nodiscard]] bool is_first() const { return open_.back()->position == text_.size(); }

  void replay(const ByteSink& sink) const {
    std::uint64_t done = 0;
    for (const Gap& gap : gaps_) {
      text_.read(std::exchange(done, gap.position), gap.position, sink);
      fillings_.read(gap.begin, gap.end, sink);
    }
    text_.read(done, text_.size(), sink);
  }

  Spool text_;
  Spool fillings_;
  std::deque<Gap> gaps_;
  std::vector<Gap*> open_;
};

}  // namespace

std::unique_ptr<InfoVisitor> make_json_printer(const InfoOptions& options, InfoFormat format,
                                               Output& out, const Message& message) {
  const Records records(options, format, out, message);
  if (options.group == InfoGroup::none) return std::make_unique<EntryPrinter>(records, format);
  if (options.group == InfoGroup::parent) return std::make_unique<ParentPrinter>(records, format);
  if (format == InfoFormat::jsonl) return std::make_unique<TreePrinter>(records, format);
  return std::make_unique<TotalsFirstTreePrinter>(records, format);
}

}  // namespace howdah
