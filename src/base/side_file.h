#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace howdah {

/// A local file that a run writes beside its results, such as its failed messages or its report.
///
/// It is opened at once, so that a wrong path stops the run before it does anything. What it held
/// stays until the first write, and a process that is reading that can still read to its end.
class SideFile {
 public:
  enum class Access : std::uint8_t { owner_only, by_umask };

  /// Refuses, as `usage`, a path that cannot be written or is the file that `input_fd` reads.
  SideFile(const std::string& path, Access access, int input_fd);

  /// Even an empty first write drops the old content.
  void write(std::string_view bytes);
  /// Puts what was written on the disk, and the file's name too.
  void sync();
  /// Makes writes add to the old content instead.
  void keep_old_content() { has_old_content_ = false; }

 private:
  [[nodiscard]] Descriptor open(int flags) const;
  void drop_old_content();

  std::string path_;
  Access access_;
  Descriptor file_;
  bool has_old_content_ = false;
  bool is_synced_ = true;
};

}  // namespace howdah
