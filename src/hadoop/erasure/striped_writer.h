#pragma once

#include <string>

#include "hadoop/client/content_writer.h"
#include "hadoop/erasure/coder.h"
#include "hadoop/erasure/group_writer.h"

namespace howdah::hadoop {

/// Cuts the bytes of a new erasure-coded file into cells, stripes and groups, and adds the parity.
/// It holds one packet and one stripe's parity.
class StripedWriter final : public ContentWriter {
 public:
  /// `file` and `policy` must outlive it. Refuses a policy that it cannot write.
  StripedWriter(Session& session, const OpenFile& file, const ErasurePolicy& policy,
                Checksum checksum);

  void write(std::string_view bytes) override;
  /// Always `unsupported`: HDFS can neither show nor recover part of a stripe.
  void flush(bool sync) override;
  std::optional<Block> finish() override;

 private:
  void send_data();
  void send_parity();

  const ErasurePolicy& policy_;
  ParityEncoder parity_;
  GroupWriter groups_;
  const std::size_t packet_size_;
  /// Whole stripes, also where the block size is no multiple of the cell size.
  const std::uint64_t group_size_;
  std::string packet_;
};

}  // namespace howdah::hadoop
