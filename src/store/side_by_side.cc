#include "store/side_by_side.h"

#include <algorithm>
#include <deque>
#include <string>
#include <utility>

#include "base/allowance.h"
#include "base/worker_pool.h"

namespace howdah {
namespace {

Allowance& read_ahead() {
  // Never destroyed: a transfer may outlive `main`.
  static auto* const allowance = new PerProcess<Allowance>();
  return allowance->get(std::size_t{32} << 20U);
}

/// It serves one piece after another, since fresh memory costs more than filling it.
struct Buffer {
  Allowance::Share share;
  std::string bytes;
};

}  // namespace

void stream_side_by_side(const RangeFetch& fetch, Pieces pieces, std::uint64_t offset,
                         std::uint64_t length, const ByteSink& sink) {
  const std::uint64_t end = offset + length;
  const auto next_piece = [&] {
    const std::uint64_t size = std::min(pieces.size, end - offset);
    return std::pair(std::exchange(offset, offset + size), size);
  };
  WorkerPool pool(pieces.at_once);
  std::deque<Future<Buffer>> ahead;
  const auto start = [&](Buffer buffer) {
    ahead.push_back(pool.submit([&fetch, piece = next_piece(), own = std::move(buffer)]() mutable {
      own.bytes.clear();
      own.bytes.reserve(piece.second);
      fetch(piece.first, piece.second, [&](std::string_view bytes) { own.bytes += bytes; });
      return std::move(own);
    }));
  };

  while (offset < end || !ahead.empty()) {
    throw_if_cancelled();
    // More are asked for than can be fetched, so that a slow one leaves no connection idle.
    while (offset < end && ahead.size() < 2 * pieces.at_once) {
      Allowance::Share share = read_ahead().try_take(pieces.size);
      if (!share) break;
      start({.share = std::move(share)});
    }
    if (ahead.empty()) {
      const auto [from, size] = next_piece();
      fetch(from, size, sink);
      continue;
    }
    Buffer buffer = ahead.front().get();
    ahead.pop_front();
    sink(buffer.bytes);
    if (offset < end) start(std::move(buffer));
  }
}

}  // namespace howdah
