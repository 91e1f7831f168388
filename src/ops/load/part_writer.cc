#include "ops/load/part_writer.h"

#include <algorithm>

#include "rows/table_reader.h"

namespace howdah {

std::size_t PartPlan::lot_size() const {
  if (parts < 2) return rows::default_chunk_size;
  return std::clamp<std::uint64_t>(input_size / parts / 16, 1, rows::default_chunk_size);
}

void PartWriter::write(rows::Pack& pack, std::uint64_t position) {
  if (!part_ || starts_part(pack, position)) open_part();
  content_->write(pack);
}

std::uint64_t PartWriter::finish(std::size_t at_least) {
  while (started_ < at_least) open_part();
  close_part();
  for (Future<void>& closed : closing_) closed.get();
  return total_bytes_;
}

bool PartWriter::starts_part(const rows::Pack& pack, std::uint64_t position) const {
  if (plan_.parts == 0)
    return part_bytes_ + content_->pending_bytes() + pack.size() > plan_.part_size;
  return started_ < plan_.parts && position >= plan_.input_size * started_ / plan_.parts;
}

void PartWriter::open_part() {
  close_part();
  part_ = load_.add_part(format_.extension(), plan_.below);
  ++started_;
  part_bytes_ = 0;
  content_ = format_.start_file([this](std::string_view bytes) {
    part_->write(bytes);
    part_bytes_ += bytes.size();
    total_bytes_ += bytes.size();
  });
}

void PartWriter::close_part() {
  if (!part_) return;
  content_->finish();
  content_.reset();
  if (closing_.size() == max_closing) {
    closing_.front().get();
    closing_.pop_front();
  }
  closing_.push_back(pool_.submit([part = std::move(part_)] { part->commit(); }));
}

}  // namespace howdah
