#include "hadoop/erasure/group_reader.h"

#include <algorithm>
#include <deque>

#include "base/worker_pool.h"
#include "hadoop/erasure/coder.h"
#include "hadoop/erasure/internal_reader.h"

namespace howdah::hadoop {
namespace {

/// How much of each block is decoded at a time: a packet's worth, which is then still in the cache.
constexpr std::size_t slice_size = std::size_t{64} << 10U;
/// For all of a group's connections. DataNodes wait their turn here with full sockets, and each
/// system call that makes room wakes one, so the calls should be few.
constexpr std::uint64_t read_ahead = std::uint64_t{3300} << 10U;

/// One try at a range of a group, with the locations as they are known now.
class GroupRead {
 public:
  GroupRead(Session& session, const ErasurePolicy& policy, const LocatedBlock& group,
            std::uint64_t offset, std::uint64_t end, const FileReader::Sink& sink)
      : session_(session), policy_(policy), position_(offset), end_(end), sink_(sink) {
    for (std::size_t index = 0; index < policy.blocks(); ++index) {
      blocks_.emplace_back(session, policy.internal_block(group, index),
                           read_ahead / policy.data_blocks);
    }
  }

  /// Reads until the end or until too many blocks are lost, and returns the offset it came to.
  std::uint64_t run() {
    while (position_ < end_) {
      const std::uint64_t stop = std::min(end_, (stripe() + 1) * policy_.stripe_size());
      std::vector<std::size_t> sources = best_sources();
      if (holds_all_cells(sources, stop)) {
        pass_cells(stop);
      } else if (sources.size() == policy_.data_blocks) {
        decode_cells(std::move(sources), stop);
      } else {
        return position_;
      }
    }
    for (InternalReader& block : blocks_) block.finish();
    report_corrupt_replicas();
    return position_;
  }

  [[nodiscard]] Failures failures() const {
    Failures failures;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      const InternalReader& block = blocks_[index];
      if (block.block().replicas.empty() && block.block().block.length > 0) {
        failures.add(make_error(ErrorCode::unavailable, "no live DataNode holds part {}", index));
      }
      for (const Error& error : block.errors()) failures.add(error);
    }
    return failures;
  }

 private:
  [[nodiscard]] std::uint64_t stripe() const { return position_ / policy_.stripe_size(); }

  /// The blocks to take this stripe from: data before parity, and suspects only if need be.
  [[nodiscard]] std::vector<std::size_t> best_sources() const {
    std::vector<std::size_t> sources;
    for (const bool suspects : {false, true}) {
      for (std::size_t index = 0; index < blocks_.size(); ++index) {
        const InternalReader& block = blocks_[index];
        const bool all_zeros = block.block().block.length <= stripe() * policy_.cell_size;
        const bool fits =
            all_zeros ? !suspects : !block.is_lost() && block.is_suspect() == suspects;
        if (fits && sources.size() < policy_.data_blocks) sources.push_back(index);
      }
    }
    return sources;
  }

  [[nodiscard]] bool holds_all_cells(const std::vector<std::size_t>& sources,
                                     std::uint64_t stop) const {
    for (auto index = policy_.index_at(position_); index <= policy_.index_at(stop - 1); ++index) {
      if (!std::ranges::contains(sources, index)) return false;
    }
    return true;
  }

  /// Gives bytes straight from the connections, up to `stop` or until a block is lost.
  void pass_cells(std::uint64_t stop) {
    std::vector<std::size_t> needed;
    for (auto index = policy_.index_at(position_); index <= policy_.index_at(stop - 1); ++index) {
      blocks_[index].seek(policy_.block_length(index, position_),
                          policy_.block_length(index, end_));
      needed.push_back(index);
    }
    if (!connect(needed)) return;
    while (position_ < stop) {
      const std::uint64_t rest_of_cell = policy_.cell_size - (position_ % policy_.cell_size);
      const std::string_view bytes =
          blocks_[policy_.index_at(position_)].next(std::min(rest_of_cell, stop - position_));
      if (bytes.empty()) return;
      sink_(bytes);
      position_ += bytes.size();
    }
  }

  /// Gives the bytes up to `stop` once the stripe is whole again; none if a source is lost first.
  void decode_cells(std::vector<std::size_t> sources, std::uint64_t stop) {
    const std::uint64_t cell = policy_.cell_size;
    // Within one cell, only the columns that are asked for are needed of the others.
    const bool one_cell = position_ / cell == (stop - 1) / cell;
    const std::uint64_t first_column = one_cell ? position_ % cell : 0;
    const std::uint64_t width = one_cell ? stop - position_ : cell;
    const std::uint64_t from = (stripe() * cell) + first_column;
    const std::uint64_t to = stop == end_ ? from + width : policy_.block_length(0, end_);
    for (const std::size_t index : sources) blocks_[index].seek(from, to);
    if (!connect(sources)) return;
    if (!decoder_ || decoder_->sources() != sources) decoder_.emplace(policy_, std::move(sources));
    if (!fill_stripe(*decoder_, policy_.index_at(stop - 1) + 1, width)) return;
    const std::uint64_t start = (policy_.index_at(position_) * width) + (position_ % cell);
    sink_(std::string_view(stripe_).substr(start - first_column, stop - position_));
    position_ = stop;
  }

  /// Puts the next `width` bytes of the first `kept` data blocks into `stripe_`, one after another.
  bool fill_stripe(Decoder& decoder, std::size_t kept, std::size_t width) {
    const std::size_t slice = std::min(width, slice_size);
    stripe_.resize(kept * width);
    slices_.resize((blocks_.size() - kept) * slice);
    std::vector<char*> places(blocks_.size());
    for (std::size_t column = 0; column < width; column += slice) {
      const std::size_t length = std::min(slice, width - column);
      for (std::size_t index = 0; index < places.size(); ++index) {
        places[index] =
            index < kept ? &stripe_[(index * width) + column] : &slices_[(index - kept) * slice];
      }
      for (const std::size_t index : decoder.sources()) {
        if (!blocks_[index].read({places[index], length})) return false;
      }
      decoder.decode(places, length);
    }
    return true;
  }

  /// Connects side by side, so that round trips and timeouts do not add up. False if that fails.
  bool connect(std::vector<std::size_t> indices) {
    std::erase_if(indices, [&](std::size_t index) { return !blocks_[index].needs_connection(); });
    if (indices.empty()) return true;
    WorkerPool pool(indices.size());
    std::vector<Future<void>> others;
    for (const std::size_t index : std::span(indices).subspan(1)) {
      others.push_back(pool.submit([this, index] { blocks_[index].connect(); }));
    }
    blocks_[indices.front()].connect();
    for (Future<void>& other : others) other.get();
    return std::ranges::none_of(indices, [&](std::size_t at) { return blocks_[at].is_lost(); });
  }

  /// Only if the NameNode can rebuild them from the rest: it stops naming a replica that has been
  /// reported, although most of its bytes may be good.
  void report_corrupt_replicas() {
    const auto lost = std::ranges::count_if(blocks_, [](const InternalReader& block) {
      return block.is_lost() && block.block().block.length > 0;
    });
    if (std::cmp_greater(lost, policy_.parity_blocks)) return;
    for (const InternalReader& block : blocks_) {
      if (block.corrupt().empty()) continue;
      LocatedBlock corrupt = block.block();
      corrupt.replicas = block.corrupt();
      std::ignore = session_.namenode.report_corrupt(corrupt).result();
    }
  }

  Session& session_;
  const ErasurePolicy& policy_;
  std::deque<InternalReader> blocks_;
  std::uint64_t position_;
  const std::uint64_t end_;
  const FileReader::Sink& sink_;
  std::optional<Decoder> decoder_;
  std::string stripe_;
  /// One slice of each block that is needed only for decoding.
  std::string slices_;
};

}  // namespace

void read_group(Session& session, const std::string& path, const ErasurePolicy& policy,
                LocatedBlock group, std::uint64_t offset, std::uint64_t length,
                const FileReader::Sink& sink) {
  const std::uint64_t end = offset + length;
  for (Rounds rounds(session.settings);; relocate(session, path, group)) {
    GroupRead read(session, policy, group, offset, end, sink);
    const std::uint64_t start = std::exchange(offset, read.run());
    if (offset == end) return;
    // Blocks that were lost to an earlier stripe may be good for this one.
    if (offset > start) rounds.restart();
    const auto waited = attempt([&] { rounds.next(read.failures(), group); });
    if (waited) continue;
    throw_if_cancelled();
    throw waited.error().about(fmt::format("more parts are lost than the {} that {} can make up",
                                           policy.parity_blocks, policy.name));
  }
}

}  // namespace howdah::hadoop
