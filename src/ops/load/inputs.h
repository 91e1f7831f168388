#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "howdah/load.h"
#include "rows/table_reader.h"

namespace howdah {

/// The user's files, pipes or source, in order.
class LoadInputs {
 public:
  /// Throws at once if a file is missing. `source` must outlive this.
  LoadInputs(std::vector<std::string> paths, const TextSource& source);

  std::optional<rows::InputFile> next();

  /// The size of the text, if that can be known without reading it.
  [[nodiscard]] std::optional<std::uint64_t> text_size() const;
  /// Whether all are regular files in that format, which `next` does not give.
  [[nodiscard]] bool are_parquet() const;

 private:
  std::vector<std::string> paths_;
  const TextSource& source_;
  std::size_t next_ = 0;
};

}  // namespace howdah
