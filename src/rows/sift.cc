#include "rows/sift.h"

#include <charconv>

#include "base/cancel.h"
#include "base/json.h"

namespace howdah::rows {
namespace {

/// From the "FILE, row N: " with which the lot's errors start.
RowPlace place_by_error(const Lot& lot, std::size_t offset) {
  std::string subject = lot.locate(BadRow(offset, "")).message();
  if (subject.ends_with(": ")) subject.resize(subject.size() - 2);
  const std::size_t number = subject.find_last_not_of("0123456789") + 1;
  for (const std::string_view word : {", row ", ", line "}) {
    if (!std::string_view(subject).substr(0, number).ends_with(word)) continue;
    std::uint64_t position = 0;
    std::from_chars(subject.data() + number, subject.data() + subject.size(), position);
    return {.file = subject.substr(0, number - word.size()), .position = position};
  }
  return {.file = subject};
}

std::string as_json(std::span<const Value> row) {
  std::string text;
  JsonWriter json(text);
  json.begin_array();
  for (const Value& value : row) value.is_null() ? json.null() : json.value(value.text());
  json.end_array();
  return text;
}

class Sifter {
 public:
  Sifter(Lot& lot, const Packer& packer, Pack& pack, std::uint64_t limit, const RejectSink& reject)
      : lot_(lot), trial_(packer.make_pack()), pack_(pack), limit_(limit), reject_(reject) {}

  std::uint64_t run() {
    try {
      lot_.sift([this](const Batch& batch) { take(batch); },
                [this](const BadRow& bad) { set_aside(bad, {}); });
    } catch (const BadRow&) {
      if (rows_ < limit_) throw;
    }
    return rows_;
  }

 private:
  void take(const Batch& batch) {
    for (std::size_t row = 0; row < batch.offsets.size() && rows_ < limit_; ++row) {
      const std::size_t width = batch.values.size() / batch.offsets.size();
      Batch one{.values = batch.values.subspan(row * width, width),
                .offsets = batch.offsets.subspan(row, 1)};
      for (const Value& value : one.values) one.bytes += value.is_null() ? 0 : value.size;
      if (!fits(one)) continue;
      pack_.add(one);
      ++rows_;
    }
  }

  /// A refusal spoils a pack, so each row is tried on another first.
  bool fits(const Batch& row) {
    constexpr std::size_t most_tried = std::size_t{1} << 20;
    throw_if_cancelled();
    try {
      trial_->add(row);
      tried_ += row.bytes + row.values.size();
      if (tried_ > most_tried) {
        trial_->clear();
        tried_ = 0;
      }
      return true;
    } catch (const BadRow& bad) {
      trial_->clear();
      set_aside(bad, row.values);
      return false;
    }
  }

  void set_aside(const BadRow& bad, std::span<const Value> values) {
    if (rows_ == limit_) return;
    throw_if_cancelled();
    std::optional<RowPlace> place = lot_.place_of(bad.offset());
    if (!place) place = place_by_error(lot_, bad.offset());
    if (!place->text && !values.empty()) place->text = as_json(values);
    reject_({.file = std::move(place->file),
             .position = place->position,
             .text = std::move(place->text),
             .cause = bad.message()});
  }

  Lot& lot_;
  std::unique_ptr<Pack> trial_;
  std::size_t tried_ = 0;
  Pack& pack_;
  std::uint64_t limit_;
  const RejectSink& reject_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::uint64_t sift(Lot& lot, const Packer& packer, Pack& pack, std::uint64_t limit,
                   const RejectSink& reject) {
  return Sifter(lot, packer, pack, limit, reject).run();
}

}  // namespace howdah::rows
