#include "rows/sequence/rows.h"

#include <optional>
#include <utility>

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

class Groups {
 public:
  Groups(std::unique_ptr<RecordReader> records, std::string name, Layout layout)
      : records_(std::move(records)),
        name_(std::move(name)),
        layout_(std::move(layout)),
        shape_(shape_of(records_->header(), name_)) {}

  StoredPart operator()() {
    std::unique_ptr<RecordGroup> group = records_->next();
    if (!group) return {};
    const std::size_t size = group->stored_size();
    return {.content = std::make_unique<GroupText>(std::move(group), shape_, name_, layout_),
            .size = size};
  }

 private:
  std::unique_ptr<RecordReader> records_;
  std::string name_;
  Layout layout_;
  RowShape shape_;
};

}  // namespace

std::unique_ptr<Source> sequence_text(std::unique_ptr<RecordReader> records,
                                      const std::string& name, const Layout& layout) {
  return join_parts(Groups(std::move(records), name, layout));
}

std::unique_ptr<Source> sequence_text(std::unique_ptr<Source> file, const std::string& name,
                                      const Layout& layout) {
  BinaryInput input(std::move(file), name, sequence::format_name);
  sequence::Header header = sequence::read_header(input);
  return sequence_text(std::make_unique<RecordReader>(std::move(header), std::move(input)), name,
                       layout);
}

}  // namespace howdah::rows
