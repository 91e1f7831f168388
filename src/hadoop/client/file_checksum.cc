#include "hadoop/client/file_checksum.h"

#include <algorithm>
#include <bit>

#include "base/worker_pool.h"
#include "hadoop/auth/crypto.h"
#include "hadoop/client/read_retries.h"
#include "hadoop/datanode/transfer.h"
#include "hadoop/wire/framing.h"

namespace howdah::hadoop {
namespace {

constexpr std::size_t blocks_at_once = 8;

/// The product of two polynomials modulo the CRC's, all with their bits reversed.
std::uint32_t multiply(std::uint32_t left, std::uint32_t right, std::uint32_t polynomial) {
  std::uint32_t product = 0;
  for (std::uint32_t bit = 1U << 31U; bit != 0; bit >>= 1U) {
    if ((left & bit) != 0) product ^= right;
    right = (right >> 1U) ^ ((right & 1U) != 0 ? polynomial : 0);
  }
  return product;
}

/// The CRC of two byte strings in a row, from theirs.
std::uint32_t join_crcs(ChecksumType type, std::uint32_t first, std::uint32_t second,
                        std::uint64_t second_length) {
  const std::uint32_t polynomial = type == ChecksumType::crc32c ? 0x82f63b78 : 0xedb88320;
  // x^8, which moves a CRC on by one byte.
  for (std::uint32_t step = 1U << 23U; second_length > 0; second_length >>= 1U) {
    if ((second_length & 1U) != 0) first = multiply(first, step, polynomial);
    step = multiply(step, step, polynomial);
  }
  return first ^ second;
}

BlockChecksum ask(Session& session, const std::string& path, LocatedBlock block,
                  const std::optional<ErasurePolicy>& erasure, bool composite) {
  for (Rounds rounds(session.settings);; relocate(session, path, block)) {
    Failures failures;
    for (const Replica& replica : in_order_to_try(session, block.replicas)) {
      auto answer = attempt([&] {
        return request_checksum(*session.datanodes.connect(replica, block.token), block, erasure,
                                composite);
      });
      if (answer) return *std::move(answer);
      failures.add(std::move(answer).error());
    }
    rounds.next(failures, block);
  }
}

std::vector<BlockChecksum> ask_all(Session& session, const std::string& path,
                                   const FileLayout& layout, bool composite) {
  const auto ask_for = [&](const LocatedBlock& block) {
    return ask(session, path, block, layout.encoding.erasure, composite);
  };
  if (layout.blocks.size() == 1) return {ask_for(layout.blocks.front())};
  WorkerPool pool(blocks_at_once);
  std::vector<Future<BlockChecksum>> asked;
  asked.reserve(layout.blocks.size());
  for (const LocatedBlock& block : layout.blocks)
    asked.push_back(pool.submit([&] { return ask_for(block); }));
  std::vector<BlockChecksum> sums;
  sums.reserve(asked.size());
  for (Future<BlockChecksum>& sum : asked) sums.push_back(sum.get());
  return sums;
}

std::string_view name_of(ChecksumType type) {
  return type == ChecksumType::crc32c ? "CRC32C" : "CRC32";
}

WholeChecksum md5_of(const std::vector<BlockChecksum>& sums) {
  const Checksum crc =
      sums.empty() ? Checksum{.type = ChecksumType::crc32, .chunk_size = 0} : sums.front().crc;
  const std::uint64_t per_block = sums.size() > 1 ? sums.front().crc_count : 0;
  std::string all;
  for (const BlockChecksum& sum : sums) all += sum.bytes;
  // Java hashes its whole buffer, which starts at 32 bytes and doubles.
  all.resize(std::bit_ceil(std::max<std::size_t>(all.size(), 32)));
  WholeChecksum whole{.algorithm = fmt::format("MD5-of-{}MD5-of-{}{}", per_block, crc.chunk_size,
                                               name_of(crc.type))};
  append_big_endian(whole.bytes, crc.chunk_size);
  append_big_endian(whole.bytes, per_block);
  whole.bytes += md5(all);
  return whole;
}

WholeChecksum composite_of(const std::vector<BlockChecksum>& sums, const FileLayout& layout) {
  const ChecksumType type = sums.front().crc.type;
  std::uint32_t crc = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    crc = join_crcs(type, crc, load_big_endian<std::uint32_t>(sums[i].bytes.data()),
                    layout.blocks[i].block.length);
  }
  WholeChecksum whole{.algorithm = fmt::format("COMPOSITE-{}", name_of(type))};
  append_big_endian(whole.bytes, crc);
  return whole;
}

}  // namespace

std::optional<WholeChecksum> checksum_file(Session& session, const std::string& path,
                                           bool composite) {
  const FileLayout layout = session.namenode.locate(path).get();
  if (layout.open_block) fail(ErrorCode::busy, "it is being written, so it has no checksum yet");
  const std::vector<BlockChecksum> sums = ask_all(session, path, layout, composite);
  for (const BlockChecksum& sum : sums) {
    const Checksum& first = sums.front().crc;
    if (sum.crc.type == ChecksumType::none || sum.crc.type != first.type ||
        sum.is_composite != composite ||
        (composite ? sum.bytes.size() != sizeof(std::uint32_t)
                   : sum.crc.chunk_size != first.chunk_size)) {
      return std::nullopt;
    }
  }
  // An empty file has the same checksum in both modes.
  WholeChecksum whole = composite && !sums.empty() ? composite_of(sums, layout) : md5_of(sums);
  whole.is_encrypted = layout.encoding.encryption.has_value();
  return whole;
}

}  // namespace howdah::hadoop
