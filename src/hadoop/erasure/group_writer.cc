#include "hadoop/erasure/group_writer.h"

#include <algorithm>

#include "hadoop/client/block_writer.h"
#include "hadoop/rpc/remote_error.h"

namespace howdah::hadoop {
namespace {

/// Slow input may reach a block long after the group began, when its token has run out.
constexpr Duration max_token_age{2000};

/// What the NameNode takes for a block without a node.
Replica no_node() { return {.ip = "null", .host = "null", .uuid = "null"}; }

}  // namespace

GroupWriter::GroupWriter(Session& session, const OpenFile& file, const ErasurePolicy& policy,
                         Checksum checksum)
    : session_(session), file_(file), policy_(policy), checksum_(checksum) {
  while (parts_.size() < policy.blocks()) parts_.emplace_back(session.datanodes);
  for (Part& part : parts_) session_.leases.add(part.pipeline);
}

GroupWriter::~GroupWriter() {
  for (Part& part : parts_) session_.leases.remove(part.pipeline);
}

/// A group cannot be abandoned, so the nodes that the NameNode names first are those it has.
void GroupWriter::allocate() {
  const std::vector<Replica> suspects = session_.write_suspects.list();
  auto added = attempt([&] { return add_block(session_, file_, finished_, suspects); });
  if (!added && is_remote(added.error(), "IOException") && !suspects.empty()) {
    // Nodes that failed earlier are better than too few.
    session_.write_suspects.clear();
    added = add_block(session_, file_, finished_, {});
  }
  const LocatedBlock group = unwrap(std::move(added));
  group_ = group.block;
  tokens_issued_ = Clock::now();
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    part.located = policy_.internal_block(group, index);
    part.begun = false;
    part.pipeline.start_block(0);
  }
  const auto placed =
      parts_.size() - static_cast<std::size_t>(std::ranges::count_if(parts_, &Part::is_lost));
  if (placed < policy_.data_blocks) {
    fail(ErrorCode::protocol, "the NameNode named only {} DataNodes for {}", placed, policy_.name);
  }
  causes_ = placed < parts_.size() ? fmt::format("; only {} DataNodes were available", placed) : "";
}

void GroupWriter::send(std::size_t index, std::string& packet) {
  if (length_ == 0) allocate();
  if (index < policy_.data_blocks) length_ += packet.size();
  Part& part = parts_[index];
  if (!part.begun && !part.is_lost()) begin(part);
  if (part.is_lost()) return packet.clear();
  part.pipeline.push({.offset = part.pipeline.queued()}, std::move(packet), checksum_);
  if (!survives(part, part.pipeline.pump(session_.settings.write.window))) restamp();
  packet = part.pipeline.spare_buffer();
}

void GroupWriter::begin(Part& part) {
  const bool has_token = !part.located.token.identifier.empty();
  if (has_token && Clock::now() - tokens_issued_ > max_token_age) renew_tokens();
  part.begun = open(part, WriteStage::create, 0);
  if (!part.begun) restamp();
}

bool GroupWriter::open(Part& part, WriteStage stage, std::uint64_t new_stamp) {
  part.pipeline.close();
  part.located.block.stamp = group_.stamp;
  part.located.block.length = part.pipeline.acknowledged();
  return survives(part, part.pipeline.open(part.located, {.stage = stage,
                                                          .checksum = checksum_,
                                                          .block_size = file_.block_size,
                                                          .sent = part.pipeline.queued(),
                                                          .new_stamp = new_stamp}));
}

void GroupWriter::finish() {
  if (!pump_all(0)) restamp();
  for (Part& part : parts_) {
    if (!part.is_streaming()) continue;
    part.pipeline.push({.offset = part.pipeline.queued(), .last = true, .sync = true}, {},
                       checksum_);
  }
  // All are told before any is waited for, so that their disks work at the same time. A node that
  // fails now has every byte of its block, so its replica need not be disowned.
  pump_all(1);
  pump_all(0);
  for (Part& part : parts_) part.pipeline.close();
  group_.length = std::exchange(length_, 0);
  finished_ = group_;
}

/// False if a part was lost.
bool GroupWriter::pump_all(std::size_t max_unacknowledged) {
  bool intact = true;
  for (Part& part : parts_) {
    if (part.is_streaming()) intact &= survives(part, part.pipeline.pump(max_unacknowledged));
  }
  return intact;
}

/// Gives the part up if there is a fault, and throws if the group cannot do without it.
bool GroupWriter::survives(Part& part, const std::optional<PipelineFault>& fault) {
  if (!fault) return true;
  if (!fault->restarting) session_.write_suspects.add(part.located.replicas.front());
  part.located.replicas.clear();
  part.pipeline.start_block(0);
  causes_ += "; " + fault->cause;
  const auto lost = std::ranges::count_if(parts_, &Part::is_lost);
  if (std::cmp_greater(lost, policy_.parity_blocks)) {
    fail(ErrorCode::io, "{} parts of the block being written are lost, and {} can make up {}{}",
         lost, policy_.name, policy_.parity_blocks, causes_);
  }
  return false;
}

/// Returns the stamp that comes with the tokens. It counts only once the NameNode is told so.
std::uint64_t GroupWriter::renew_tokens() {
  const LocatedBlock renewed = session_.namenode.new_stamp(group_).get();
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    // After a failover the NameNode may not know every block yet.
    Token token = policy_.internal_block(renewed, index).token;
    if (!token.identifier.empty()) parts_[index].located.token = std::move(token);
  }
  tokens_issued_ = Clock::now();
  return renewed.block.stamp;
}

/// Moves the surviving blocks to a new stamp, which disowns what the lost nodes hold. As for a
/// replicated block, the NameNode learns the stamp last.
void GroupWriter::restamp() {
  // With nothing in flight, nothing has to be sent again.
  pump_all(0);
  LocatedBlock after{.block = group_};
  for (bool intact = false; !intact;) {
    after.block.stamp = renew_tokens();
    intact = std::ranges::all_of(parts_, [&](Part& part) {
      return !part.is_streaming() || open(part, WriteStage::streaming_recovery, after.block.stamp);
    });
  }
  std::uint64_t safe_stripes = length_ / policy_.stripe_size();
  for (const Part& part : parts_) {
    after.replicas.push_back(part.is_lost() ? no_node() : part.located.replicas.front());
    if (part.is_lost()) continue;
    safe_stripes = std::min(safe_stripes, part.pipeline.acknowledged() / policy_.cell_size);
  }
  after.block.length = safe_stripes * policy_.stripe_size();
  session_.namenode.update_pipeline(group_, after).get();
  group_ = after.block;
}

}  // namespace howdah::hadoop
