#include "ops/state/sample.h"

#include <fmt/format.h>
#include <isa-l/crc64.h>

#include <algorithm>
#include <string_view>

#include "base/fnv.h"

namespace howdah {
namespace {

constexpr std::string_view of_all = "crc64:";

std::string sample_of_ends(Reader& file, std::uint64_t size) {
  constexpr std::uint64_t end_size = 4096;
  const std::uint64_t length = std::min(size, end_size);
  std::string ends;
  const auto add = [&](std::string_view bytes) { ends += bytes; };
  file.stream(0, length, add);
  size == length ? void(ends += ends) : file.stream(size - length, length, add);
  return fmt::format("{:016x}", fnv1a(ends));
}

/// Goes through a file once, whatever the number of samples.
class RunningCrc {
 public:
  explicit RunningCrc(Reader& file) : file_(file) {}

  std::string up_to(std::uint64_t end) {
    file_.stream(at_, end - at_, [this](std::string_view bytes) {
      crc_ =
          crc64_ecma_refl(crc_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    });
    at_ = end;
    return fmt::format("{}{:016x}", of_all, crc_);
  }

 private:
  Reader& file_;
  std::uint64_t at_ = 0;
  std::uint64_t crc_ = 0;
};

}  // namespace

std::optional<std::string> next_sample(Reader& file, std::uint64_t size, Sampled how,
                                       const std::string& old, std::uint64_t old_size) {
  RunningCrc all(file);
  if (!old.empty() &&
      old != (old.starts_with(of_all) ? all.up_to(old_size) : sample_of_ends(file, old_size))) {
    return std::nullopt;
  }
  return how == Sampled::all ? all.up_to(size) : sample_of_ends(file, size);
}

}  // namespace howdah
