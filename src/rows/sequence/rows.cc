#include "rows/sequence/rows.h"

#include <algorithm>
#include <deque>

#include "rows/bytes/head_start.h"
#include "rows/text/scanner.h"

namespace howdah::rows {
namespace {

using namespace std::string_view_literals;
using sequence::Record;
using sequence::RecordGroup;
using sequence::RecordReader;

/// Where the row is, and what the other half of a record may hold.
struct RowShape {
  bool is_key = false;
  /// Nothing for a number, such as an offset, which is no part of the row.
  std::optional<std::string_view> other = ""sv;
};

RowShape shape_of(const sequence::Header& header, const std::string& name) {
  const std::string& key = header.key_class;
  if (key == sequence::text_class && header.value_class == sequence::null_class) {
    return {.is_key = true};
  }
  if (header.value_class == sequence::text_class) {
    if (key == sequence::null_class) return {};
    if (key == sequence::text_class) return {.other = "\0"sv};
    if (key == sequence::bytes_class) return {.other = "\0\0\0\0"sv};
    if (key == "org.apache.hadoop.io.LongWritable" || key == "org.apache.hadoop.io.IntWritable") {
      return {.other = std::nullopt};
    }
  }
  fail(ErrorCode::unsupported,
       "{}: SequenceFiles of {} keys and {} values are not supported; a row must be one Text", name,
       key, header.value_class);
}

class GroupText final : public Source {
 public:
  GroupText(std::unique_ptr<RecordGroup> group, RowShape shape, const std::string& name,
            const Layout& layout)
      : group_(std::move(group)), shape_(shape), name_(name), layout_(layout) {}

  std::size_t read(std::span<char> buffer) override {
    std::size_t got = 0;
    while (got < buffer.size() && (row_ || next_row())) {
      const std::size_t copied = row_->copy(&buffer[got], buffer.size() - got);
      row_->remove_prefix(copied);
      got += copied;
      if (got == buffer.size()) break;
      buffer[got++] = '\n';
      row_.reset();
    }
    return got;
  }

 private:
  bool next_row() {
    const std::optional<Record> record = group_ ? group_->next() : std::nullopt;
    if (!record) {
      group_.reset();
      return false;
    }
    std::string_view row = shape_.is_key ? record->key : record->value;
    const std::optional<std::uint64_t> length = sequence::take_length(row);
    if (length != row.size()) {
      fail(ErrorCode::corrupt, "{}: the SequenceFile data is damaged (a Text has the wrong length)",
           name_);
    }
    if (shape_.other && *shape_.other != (shape_.is_key ? record->value : record->key)) {
      fail(ErrorCode::unsupported,
           "{}: SequenceFiles with data in both keys and values are not supported", name_);
    }
    // Sqoop 1 ends each row with its line end.
    if (row.ends_with('\n')) row.remove_suffix(row.ends_with("\r\n") ? 2 : 1);
    check_is_one_row(row);
    row_ = row;
    return true;
  }

  void check_is_one_row(std::string_view row) const {
    Scanner scanner(layout_);
    if (scanner.find_lines(row, 0).last_row_end == 0 && !scanner.in_quotes()) return;
    fail(ErrorCode::bad_input, "{}: a record is not one row, as it has {}: '{}'", name_,
         scanner.in_quotes() ? "a quote that is not closed" : "a line end outside quotes",
         row.substr(0, 60));
  }

  std::unique_ptr<RecordGroup> group_;
  RowShape shape_;
  const std::string& name_;
  const Layout& layout_;
  /// What is left of a row whose line end has not been given.
  std::optional<std::string_view> row_;
};

class SequenceText final : public Source {
 public:
  SequenceText(std::unique_ptr<RecordReader> records, std::string name, Layout layout)
      : records_(std::move(records)),
        name_(std::move(name)),
        layout_(std::move(layout)),
        shape_(shape_of(records_->header(), name_)) {}

  std::size_t read(std::span<char> buffer) override {
    while (current_ || next_group()) {
      if (const std::size_t got = current_->read(buffer)) return got;
      current_.reset();
    }
    return 0;
  }

 private:
  struct Waiting {
    HeadStart text;
    std::size_t stored_size;
  };

  bool next_group() {
    look_ahead();
    if (waiting_.empty()) {
      unwrap(outcome_);
      return false;
    }
    current_ = waiting_.front().text.take();
    stored_size_ -= waiting_.front().stored_size;
    waiting_.pop_front();
    return true;
  }

  /// An error waits for its turn, behind the rows before it.
  void look_ahead() {
    constexpr std::size_t max_stored = std::size_t{16} << 20;
    window_ = std::min(window_ + 1, 2 * head_start_threads());
    while (records_ && waiting_.size() < window_ && stored_size_ < max_stored) {
      std::unique_ptr<RecordGroup> group;
      outcome_ = attempt([&] { group = records_->next(); });
      if (!group) return records_.reset();
      const std::size_t size = group->stored_size();
      stored_size_ += size;
      waiting_.push_back(
          {.text = HeadStart(std::make_unique<GroupText>(std::move(group), shape_, name_, layout_)),
           .stored_size = size});
      if (waiting_.size() > 1) waiting_.back().text.start(pool_);
    }
  }

  std::unique_ptr<RecordReader> records_;
  std::string name_;
  Layout layout_;
  RowShape shape_;
  Result<void> outcome_;
  std::deque<Waiting> waiting_;
  /// It grows with what has been read, so a file that is only opened holds little.
  std::size_t window_ = 0;
  std::size_t stored_size_ = 0;
  std::shared_ptr<Source> current_;
  WorkerPool pool_{head_start_threads()};
};

}  // namespace

std::unique_ptr<Source> sequence_text(std::unique_ptr<RecordReader> records,
                                      const std::string& name, const Layout& layout) {
  return std::make_unique<SequenceText>(std::move(records), name, layout);
}

std::unique_ptr<Source> sequence_text(std::unique_ptr<Source> file, const std::string& name,
                                      const Layout& layout) {
  BinaryInput input(std::move(file), name, sequence::format_name);
  sequence::Header header = sequence::read_header(input);
  return sequence_text(std::make_unique<RecordReader>(std::move(header), std::move(input)), name,
                       layout);
}

}  // namespace howdah::rows
