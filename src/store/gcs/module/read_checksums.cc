#include "store/gcs/module/read_checksums.h"

#include <absl/crc/crc32c.h>

#include <algorithm>

#include "base/text.h"

namespace howdah::gcs {
namespace {

/// Of objects, and of runs in each. What is read only in part would otherwise add up.
constexpr std::size_t most_kept = 512;

std::string spelled(std::uint32_t checksum) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(checksum >> shift);
  return encode_base64(bytes);
}

}  // namespace

std::optional<std::string> ReadChecksums::add(const std::string& id, std::uint64_t size,
                                              std::uint64_t offset, std::string_view bytes) {
  const auto checksum = static_cast<std::uint32_t>(absl::ComputeCrc32c(bytes));
  if (bytes.size() == size) return spelled(checksum);

  const std::scoped_lock lock(mutex_);
  if (readings_.size() >= most_kept && !readings_.contains(id)) {
    readings_.erase(std::ranges::min_element(
        readings_, {}, [](const auto& each) { return each.second.last_use; }));
  }
  Reading& reading = readings_[id];
  reading.last_use = ++uses_;
  auto& runs = reading.runs;
  const auto end_of = [](auto run) { return run->first + run->second.length; };
  const auto after = runs.lower_bound(offset);
  if ((after != runs.end() && after->first < offset + bytes.size()) ||
      (after != runs.begin() && end_of(std::prev(after)) > offset) || runs.size() >= most_kept) {
    return std::nullopt;
  }
  auto run = runs.emplace_hint(after, offset, Run{.length = bytes.size(), .checksum = checksum});
  if (run != runs.begin() && end_of(std::prev(run)) == offset) --run;
  for (auto next = std::next(run); next != runs.end() && next->first == end_of(run);
       next = runs.erase(next)) {
    run->second.checksum = static_cast<std::uint32_t>(
        absl::ConcatCrc32c(absl::crc32c_t(run->second.checksum),
                           absl::crc32c_t(next->second.checksum), next->second.length));
    run->second.length += next->second.length;
  }
  if (run->second.length < size) return std::nullopt;
  const std::uint32_t whole = run->second.checksum;
  readings_.erase(id);
  return spelled(whole);
}

}  // namespace howdah::gcs
