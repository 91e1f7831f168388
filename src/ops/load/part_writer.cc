#include "ops/load/part_writer.h"

namespace howdah {

PartWriter::PartWriter(table::StagedLoad& load, const PartPlan& plan) : load_(load), plan_(plan) {
  if (plan.codec == nullptr || plan.header.empty()) {
    header_.append(plan.header);
  } else {
    plan.codec->compress(plan.header, header_);
  }
}

void PartWriter::write(const rows::Piece& piece) {
  if (!part_ || starts_part(piece)) open_part();
  put(piece.bytes);
}

std::uint64_t PartWriter::finish(std::size_t at_least) {
  while (load_.parts().size() < at_least) open_part();
  close_part();
  for (Future<void>& closed : closing_) closed.get();
  return total_bytes_;
}

bool PartWriter::starts_part(const rows::Piece& piece) const {
  if (plan_.parts == 0) {
    const std::size_t ending = plan_.codec != nullptr ? plan_.codec->ending.size() : 0;
    return part_bytes_ + piece.bytes.size() + ending > plan_.part_size;
  }
  const std::size_t started = load_.parts().size();
  return started < plan_.parts && piece.position >= plan_.input_size * started / plan_.parts;
}

void PartWriter::open_part() {
  close_part();
  part_ =
      load_.add_part(fmt::format(".csv{}", plan_.codec != nullptr ? plan_.codec->extension : ""));
  part_bytes_ = 0;
  put(header_.view());
}

void PartWriter::close_part() {
  if (!part_) return;
  if (plan_.codec != nullptr) put(plan_.codec->ending);
  if (closing_.size() == max_closing) {
    closing_.front().get();
    closing_.pop_front();
  }
  closing_.push_back(pool_.submit([part = std::move(part_)] { part->commit(); }));
}

void PartWriter::put(std::string_view bytes) {
  if (bytes.empty()) return;
  part_->write(bytes);
  part_bytes_ += bytes.size();
  total_bytes_ += bytes.size();
}

}  // namespace howdah
