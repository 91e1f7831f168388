#pragma once

#include <cstdint>
#include <string>

#include "hadoop/client/block_writer.h"
#include "hadoop/client/content_writer.h"

namespace howdah::hadoop {

/// Cuts the bytes of a replicated file into packets and blocks.
class ReplicatedWriter final : public ContentWriter {
 public:
  /// `file` must outlive it.
  ReplicatedWriter(Session& session, const OpenFile& file, Checksum checksum);

  void reopen() override { blocks_.reopen(); }
  [[nodiscard]] bool may_have_sent() const override { return blocks_.has_sent(); }
  void write(std::string_view bytes) override;
  void flush(bool sync) override;
  std::optional<Block> finish() override;

 private:
  [[nodiscard]] std::size_t packet_capacity() const;
  [[nodiscard]] std::uint64_t block_length() const { return packet_offset_ + packet_.size(); }
  void send_packet(bool sync);
  void finish_block();

  const std::size_t packet_size_;
  const std::uint64_t block_size_;
  BlockWriter blocks_;

  /// The data of the next packet, and where it starts in the block.
  std::string packet_;
  std::uint64_t packet_offset_ = 0;
  /// How much of the block has been sent.
  std::uint64_t sent_ = 0;
};

}  // namespace howdah::hadoop
