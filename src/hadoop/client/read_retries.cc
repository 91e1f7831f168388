#include "hadoop/client/read_retries.h"

namespace howdah::hadoop {

std::vector<Replica> in_order_to_try(Session& session, std::vector<Replica> replicas) {
  const std::vector<Replica> suspects = session.read_suspects.list();
  std::ranges::stable_partition(replicas, [&](const Replica& r) { return !includes(suspects, r); });
  return replicas;
}

void relocate(Session& session, const std::string& path, LocatedBlock& block) {
  auto found = session.namenode.locate(path, block.offset, 1).result();
  if (!failed_with(found, ErrorCode::not_found)) {
    FileLayout layout = unwrap(std::move(found));
    if (layout.open_block) layout.blocks.push_back(*std::move(layout.open_block));
    for (LocatedBlock& now : layout.blocks) {
      if (now.block.id != block.block.id) continue;
      now.block.length = block.block.length;
      block = std::move(now);
      return;
    }
  }
  fail(ErrorCode::changed, "the file was removed or replaced while it was being read");
}

}  // namespace howdah::hadoop
