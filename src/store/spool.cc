#include "store/spool.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "store/temporary_file.h"

namespace howdah {
namespace {

constexpr std::uint64_t piece_bytes = std::uint64_t{256} << 10U;

/// Always `io`: `not_found` would be taken for the path that the user asked about.
[[noreturn]] void fail_on(std::string_view name) {
  throw Error(ErrorCode::io, system_error(errno, name).message());
}

}  // namespace

void Spool::append(std::string_view text) {
  if (recent_.size() + text.size() <= memory_bytes_) {
    recent_ += text;
    return;
  }
  spill(recent_);
  recent_.clear();
  spill(text);
}

void Spool::truncate(std::uint64_t size) {
  on_disk_ = std::min(on_disk_, size);
  recent_.resize(size - on_disk_);
}

void Spool::read(std::uint64_t begin, std::uint64_t end, const ByteSink& sink) const {
  std::string piece;
  while (begin < std::min(end, on_disk_)) {
    throw_if_cancelled();
    piece.resize(std::min(std::min(end, on_disk_) - begin, piece_bytes));
    const ssize_t count =
        ::pread(file_.get(), piece.data(), piece.size(), static_cast<off_t>(begin));
    if (count <= 0) fail_on(name_);
    sink({piece.data(), static_cast<std::size_t>(count)});
    begin += static_cast<std::uint64_t>(count);
  }
  if (begin < end) sink(std::string_view(recent_).substr(begin - on_disk_, end - begin));
}

void Spool::spill(std::string_view text) {
  if (!file_.is_open()) file_ = open_temporary_file(name_);
  if (::lseek(file_.get(), static_cast<off_t>(on_disk_), SEEK_SET) < 0) fail_on(name_);
  write_all(file_.get(), text, name_);
  on_disk_ += text.size();
}

}  // namespace howdah
