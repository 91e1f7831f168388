#include "hadoop/client/block_writer.h"

#include <algorithm>

#include "base/backoff.h"
#include "base/log.h"
#include "hadoop/client/read_retries.h"
#include "hadoop/datanode/replica_reader.h"
#include "hadoop/rpc/remote_error.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

constexpr unsigned max_copy_attempts = 3;

}  // namespace

LocatedBlock add_block(Session& session, const OpenFile& file, const std::optional<Block>& previous,
                       const std::vector<Replica>& excluded) {
  Backoff backoff(2ms, 2s, session.settings.write.report_wait);
  while (true) {
    auto added = session.namenode.add_block(file, previous, excluded).result();
    if (added || !is_remote(added.error(), "NotReplicatedYetException") || !backoff.sleep()) {
      LocatedBlock located = unwrap(std::move(added));
      if (located.replicas.empty()) fail(ErrorCode::protocol, "the NameNode named no DataNode");
      located.block.length = 0;
      return located;
    }
  }
}

BlockWriter::BlockWriter(Session& session, const OpenFile& file, Checksum checksum)
    : session_(session),
      settings_(session.settings.write),
      file_(file),
      checksum_(checksum),
      pipeline_(session.datanodes),
      window_(settings_),
      promised_(file.last_block.has_value()),
      to_reopen_(file.last_block),
      finished_(file.last_block.transform([](const LocatedBlock& last) { return last.block; })) {
  session_.leases.add(pipeline_);
}

BlockWriter::~BlockWriter() { session_.leases.remove(pipeline_); }

WriteSetup BlockWriter::setup(WriteStage stage, std::uint64_t new_stamp) const {
  return {.stage = stage,
          .checksum = checksum_,
          .block_size = file_.block_size,
          .sent = pipeline_.queued(),
          .new_stamp = new_stamp};
}

void BlockWriter::reopen() {
  may_change_checksum_ = true;
  if (to_reopen_) begin();
  may_change_checksum_ = false;
}

void BlockWriter::begin() {
  failed_.clear();
  persisted_ = false;
  if (to_reopen_) {
    block_ = *std::exchange(to_reopen_, std::nullopt);
    initial_nodes_ = block_.replicas.size();
    if (initial_nodes_ == 0) fail(ErrorCode::unavailable, "no live DataNode holds the last block");
    pipeline_.start_block(block_.block.length);
    rebuild(WriteStage::append, std::nullopt);
  } else {
    allocate();
  }
  open_ = true;
}

void BlockWriter::allocate() {
  pipeline_.start_block(0);
  std::vector<Replica> refused;
  std::string causes;
  bool unauthenticated = true;
  for (unsigned retries = 0;;) {
    std::vector<Replica> excluded = session_.write_suspects.list();
    const bool avoids_others = std::ranges::any_of(
        excluded, [&](const Replica& node) { return !includes(refused, node); });
    excluded.insert(excluded.end(), refused.begin(), refused.end());
    auto added = attempt([&] { return add_block(session_, file_, finished_, excluded); });
    const bool no_nodes = !added && is_remote(added.error(), "IOException");
    if (no_nodes && avoids_others) {
      // Nodes that failed other files are better than none.
      session_.write_suspects.clear();
      continue;
    }
    if (added) {
      block_ = *std::move(added);
      initial_nodes_ = block_.replicas.size();
      const auto fault = pipeline_.open(block_, setup(WriteStage::create, 0));
      if (!fault) return;
      log_line("a new pipeline failed: {}", fault->cause);
      causes += "; " + fault->cause;
      unauthenticated = unauthenticated && fault->unauthenticated;
      refused.push_back(block_.replicas[fault->node]);
      session_.write_suspects.add(refused.back());
      session_.namenode.abandon_block(file_, block_.block).get();
      if (refused.size() < settings_.block_attempts) continue;
    } else if (!no_nodes || refused.empty()) {
      throw std::move(added).error();
    }
    if (unauthenticated || retries++ >= session_.settings.rpc.retries) {
      fail(unauthenticated ? ErrorCode::authentication : ErrorCode::connection,
           "no DataNode takes a new block{}", causes);
    }
    sleep_for(session_.settings.rpc.retry_interval);
    refused.clear();
    causes.clear();
    session_.write_suspects.clear();
  }
}

void BlockWriter::send(std::uint64_t offset, std::string data, bool sync) {
  has_sent_ = has_sent_ || !data.empty();
  pipeline_.push({.offset = offset, .sync = sync}, std::move(data), checksum_);
  synced_ = sync;
  pump(window_.fit_to(pipeline_));
}

void BlockWriter::drain(bool sync) {
  promised_ = true;
  do {
    // A DataNode ignores the flag on data that it has already, but never on an empty packet.
    if (sync && open_ && !synced_) send(pipeline_.queued(), {}, true);
    pump(0);
  } while (sync && open_ && !synced_);
  if (!persisted_) session_.namenode.persist(file_, pipeline_.acknowledged()).get();
  persisted_ = true;
  if (sync) has_sent_ = false;
}

void BlockWriter::finish() {
  // Recovery at the end finalises what the nodes have, so they must first have everything.
  pump(0);
  pipeline_.push({.offset = pipeline_.acknowledged(), .last = true, .sync = true}, {}, checksum_);
  if (auto fault = pipeline_.pump(0)) rebuild(WriteStage::close_recovery, std::move(fault));
  pipeline_.close();
  block_.block.length = pipeline_.acknowledged();
  finished_ = block_.block;
  open_ = false;
}

void BlockWriter::pump(std::size_t max_unacknowledged) {
  unsigned fruitless = 0;
  while (auto fault = pipeline_.pump(max_unacknowledged)) {
    if (pipeline_.acknowledged() > block_.block.length) fruitless = 0;
    if (++fruitless > settings_.max_recoveries) {
      fail(ErrorCode::io, "gave up after rebuilding the pipeline {} times; {}",
           settings_.max_recoveries, fault->cause);
    }
    rebuild(WriteStage::streaming_recovery, std::move(fault));
  }
  if (max_unacknowledged == 0) window_.narrow();
}

/// Connects the surviving nodes under a new stamp. The NameNode learns the stamp only after they
/// have taken it: were we to die in between, it would otherwise disown every replica.
void BlockWriter::rebuild(WriteStage stage, std::optional<PipelineFault> fault) {
  block_.block.length = pipeline_.acknowledged();
  std::optional<Deadline> restart_deadline;
  std::uint64_t stamp = 0;
  do {
    if (fault && stage == WriteStage::append) {
      stage = WriteStage::append_recovery;
      if (adopt_chunk_size(*fault)) fault.reset();
    }
    if (fault && !wait_for_restart(*fault, restart_deadline)) drop_node(*fault);
    if (fault && failed_.size() > initial_nodes_ + settings_.max_recoveries) {
      fail(ErrorCode::io, "gave up after {} DataNodes failed on one block; {}", failed_.size(),
           fault->cause);
    }
    // A block that is being closed is complete; the NameNode makes up its missing replicas.
    if (stage != WriteStage::close_recovery && wants_replacement()) replace_node(fault);
    LocatedBlock renewed = session_.namenode.new_stamp(block_.block).get();
    block_.token = std::move(renewed.token);
    stamp = renewed.block.stamp;
    fault = pipeline_.open(block_, setup(stage, stamp));
  } while (fault);

  const Block before = block_.block;
  block_.block.stamp = stamp;
  session_.namenode.update_pipeline(before, block_).get();
  persisted_ = synced_ = false;
}

/// A DataNode refuses, without saying why, to continue a block in chunks of another size than it
/// has. True if that was so, and the block's size is now used.
bool BlockWriter::adopt_chunk_size(const PipelineFault& fault) {
  if (!may_change_checksum_) return false;
  const Replica& witness = fault.node == 0 ? block_.replicas.back() : block_.replicas.front();
  const auto stored = attempt([&] {
    LocatedBlock readable = block_;  // Its token is only for writing.
    relocate(session_, file_.path, readable);
    return Checksum(ReplicaReader(session_.datanodes, readable, witness, 0, 1).checksum());
  });
  throw_if_cancelled();
  if (!stored || stored->chunk_size == checksum_.chunk_size) return false;
  checksum_ = *stored;
  return true;
}

/// Only the last node is worth waiting for; any other is quicker to do without.
bool BlockWriter::wait_for_restart(const PipelineFault& fault,
                                   std::optional<Deadline>& until) const {
  if (block_.replicas.size() > 1) return false;
  if (!until) {
    const RpcChannelOptions& rpc = session_.settings.rpc;
    until = Clock::now() + (fault.restarting ? settings_.restart_wait : 0ms) +
            rpc.retry_interval * rpc.retries;
  }
  if (Clock::now() >= *until) return false;
  sleep_for(std::min<Clock::duration>(1s, *until - Clock::now()));
  return true;
}

void BlockWriter::drop_node(const PipelineFault& fault) {
  const auto node = block_.replicas.begin() + static_cast<std::ptrdiff_t>(fault.node);
  log_line("dropping a DataNode from a pipeline: {}", fault.cause);
  failed_.push_back(*node);
  if (!fault.restarting) session_.write_suspects.add(*node);
  block_.replicas.erase(node);
  if (block_.replicas.empty()) {
    fail(fault.unauthenticated ? ErrorCode::authentication : ErrorCode::io,
         "every DataNode that held the block being written has failed; {}", fault.cause);
  }
}

bool BlockWriter::wants_replacement() const {
  const std::size_t nodes = block_.replicas.size();
  if (nodes >= file_.replication) return false;
  switch (settings_.replacement.when) {
    case ReplacementPolicy::When::never:
      return false;
    case ReplacementPolicy::When::always:
      return true;
    case ReplacementPolicy::When::by_default:
      return file_.replication >= 3 && (promised_ || nodes <= file_.replication / 2);
  }
  std::unreachable();
}

/// Adds a node and has a survivor copy the unfinished replica to it.
void BlockWriter::replace_node(const std::optional<PipelineFault>& fault) {
  const ReplacementPolicy& policy = settings_.replacement;
  std::string cause = "the cluster has no DataNode to spare";
  for (unsigned tries = 0; tries < max_copy_attempts; ++tries) {
    LocatedBlock wider = session_.namenode.add_replica(file_, block_, failed_).get();
    const auto added = std::ranges::find_if(
        wider.replicas, [&](const Replica& node) { return !includes(block_.replicas, node); });
    if (added == wider.replicas.end()) break;
    block_.token = std::move(wider.token);
    const auto copied = attempt([&] {
      const auto source =
          session_.datanodes.connect(block_.replicas[tries % block_.replicas.size()], block_.token);
      // The reply comes when the copy is done; allow for 2.5 MB a second.
      source->set_timeout(session_.datanodes.timeout_for_chain(2) +
                          Duration(pipeline_.queued() / 2500));
      request_copy(*source, session_.datanodes.client_name(), block_, *added);
    });
    if (copied) return block_.replicas.push_back(*added);
    throw_if_cancelled();
    cause = copied.error().message();
    failed_.push_back(*added);
  }
  const bool enough = policy.min_replicas > 0 &&
                      block_.replicas.size() >= std::min(policy.min_replicas, initial_nodes_);
  if (enough || policy.best_effort) return;
  if (fault && fault->unauthenticated) throw Error(ErrorCode::authentication, fault->cause);
  if (fault) cause += fmt::format(" ({})", fault->cause);
  fail(ErrorCode::unavailable,
       "only {} of {} replicas can be written and {}; to go on with fewer, set "
       "dfs.client.block.write.replace-datanode-on-failure.min-replication",
       block_.replicas.size(), file_.replication, cause);
}

}  // namespace howdah::hadoop
